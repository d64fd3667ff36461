"""Counts the bins that pack.py uses.

The candidate runs in a process of its own and hands back only its packings. They are verified and
counted here, so it cannot print a score of its own making.
"""

import json
import random
import subprocess
import sys

chance = random.Random(1)
problems = [[chance.randint(10, 70) for _ in range(60)] for _ in range(10)]
command = [sys.executable, "pack.py"]
run = subprocess.run(command, input=json.dumps(problems), capture_output=True, text=True)
if run.returncode:
    sys.exit(run.stderr)
packings = json.loads(run.stdout.splitlines()[-1])
for sizes, bins in zip(problems, packings, strict=True):
    if sorted(size for held in bins for size in held) != sorted(sizes):
        sys.exit("the bins do not hold just the sizes that were given")
    if any(sum(held) > 100 for held in bins):
        sys.exit("a bin holds more than 100")
print(json.dumps({"score": sum(map(len, packings))}))
