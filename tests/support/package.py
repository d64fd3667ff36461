"""The Python package of the build folder, in this process or in a program of its own."""

import importlib
import subprocess
import sys
import textwrap

from support.program import BUILD

sys.path.insert(0, str(BUILD / "python"))
package = importlib.import_module("reckon")


def start_program(reckon, server, text, **options):
    """Its model is the server's, by the environment."""
    environment = {
        "PYTHONPATH": str(BUILD / "python"),
        "RECKON_MODEL": "openai/scripted",
        "OPENAI_BASE_URL": server.url,
    }
    return subprocess.Popen(
        [sys.executable, "-S", reckon.write("program.py", textwrap.dedent(text))],
        env=reckon.environment | environment,
        cwd=reckon.home,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        **options,
    )


def finish_program(process):
    try:
        out, err = process.communicate(timeout=120)
    finally:
        process.kill()
    return process.returncode, out, err


def counting(request):
    """Sample i answers i, from 1."""
    return [f"Answer: {i + 1}" for i in range(request.n)]
