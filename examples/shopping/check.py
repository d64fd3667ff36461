"""Passes a total that is right for the lines of the list that it is given."""

import json
import re
import sys

case = json.load(sys.stdin)
items = re.findall(r"(\d+) x .* (\d+)c", case["input"])
sys.exit(case["answer"] != str(sum(int(count) * int(price) for count, price in items)))
