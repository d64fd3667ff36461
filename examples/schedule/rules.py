"""One machine does the jobs in turn. The fewer hours that they are late in all, the better."""

import json
import re
import sys
from typing import Any

Jobs = dict[str, tuple[int, int]]  # by name: the hours that it takes, and the hour when it is due


def node(jobs: Jobs, done: list[str], late: int) -> dict[str, Any]:
    left = [name for name in jobs if name not in done]
    hour = sum(jobs[name][0] for name in done)
    overdue = sum(max(0, hour + jobs[name][0] - jobs[name][1]) for name in left)
    return {
        "state": {"done": sorted(done), "late": late},
        "text": f"It is hour {hour}, and {late} hours late so far. To do: {', '.join(left)}.",
        "moves": left,
        "score": 1 / (1 + late + overdue),
        "solved": not left,
    }


def reply(request: dict[str, Any]) -> dict[str, Any]:
    found = re.findall(r"(\w+) takes (\d+) due (\d+)", request["input"].lower())
    jobs = {name: (int(hours), int(due)) for name, hours, due in found}
    if request["op"] == "start":
        return node(jobs, [], 0) if jobs else {"illegal": "write each job as: cut takes 2 due 5"}
    job, done = request["move"], request["state"]["done"]
    if job not in jobs:
        return {}
    if job in done:
        return {"illegal": f"{job} is already done"}
    end = sum(jobs[name][0] for name in [*done, job])
    return node(jobs, [*done, job], request["state"]["late"] + max(0, end - jobs[job][1]))


for line in sys.stdin:
    print(json.dumps(reply(json.loads(line))), flush=True)
