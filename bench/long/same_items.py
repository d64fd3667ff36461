"""Grades a list as right if it has the label's items, in any order."""

import json
import sys

row = json.load(sys.stdin)
given, wanted = ({str(item) for item in json.loads(row[key])} for key in ("answer", "label"))
sys.exit(given != wanted)
