"""TRL's own trainers take each format: one step on the 135M model."""

import json
import math
import os
import subprocess
from pathlib import Path

import pytest
from support.counting import classical, counting
from support.server import calling

PYTHON = os.environ.get("RECKON_TEST_TRL")
QUIET = {"HF_HUB_DISABLE_TELEMETRY": "1", "HF_UPDATE_DOWNLOAD_COUNTS": "0", "DO_NOT_TRACK": "1"}
ONE_THREAD = {"OMP_NUM_THREADS": "1", "MKL_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}


@pytest.mark.slow
@pytest.mark.model
@pytest.mark.skipif(not PYTHON, reason="RECKON_TEST_TRL is not set; see scripts/trl-environment")
@pytest.mark.parametrize("format", ["sft", "dpo", "kto", "steps"])
def test_a_trainer_takes_a_step(reckon, serve, format):
    if format == "steps":
        classical(reckon, counting(reckon), "5")
    else:
        prompts = {"reason": {"system": "Add.", "text": "{{input}}"}}
        task = reckon.write("t.yaml", {"description": "d", "answer": "number", "prompts": prompts})
        reckon.solve(serve(["Answer: 4", "Answer: 5"]), task, "2 + 2", "cot-sc:n=2", "--label", "4")
        keys = {"extends": "chat", "goal": "pass", "check": ["grep", "-q", "UTC"]}
        tool = {"type": "function", "function": {"name": "clock", "parameters": {"type": "object"}}}
        text = json.dumps({"messages": [{"role": "user", "content": "Time?"}], "tools": [tool]})
        calls = [calling(("clock", {"zone": zone}), content=zone) for zone in ("EST", "UTC")]
        reckon.solve(serve(calls), reckon.write("c.yaml", keys), text, "best-of-n:n=2,by=check")
    assert reckon("export", "--format", format, "-o", "lines.jsonl").code == 0
    assert len(reckon.rows("lines.jsonl")) >= 2
    done = subprocess.run(
        [PYTHON, Path(__file__).with_name("train_one_step.py"), format, "lines.jsonl", "trained"],
        cwd=reckon.home,
        env=os.environ | QUIET | ONE_THREAD,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr[-3000:]
    assert 0 < float(done.stdout.split()[-1]) < math.inf
