"""Runs the built program as a user would, in a home of its own."""

import contextlib
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[2]
BUILD = Path(os.environ.get("RECKON_BUILD", ROOT / "build"))
SANITIZER_EXIT = 66


@dataclass
class Outcome:
    code: int
    out: str
    err: str

    def __getitem__(self, key):
        return self.json[key]

    @property
    def json(self):
        return json.loads(self.out)

    def thoughts(self, status=None):
        return [t for t in self["graph"][1:] if status in (None, t["status"])]

    def texts(self, status=None):
        return [thought["text"] for thought in self.thoughts(status)]


class Reckon:
    def __init__(self, home):
        self.home = home
        self.store = home / ".local/share/reckon/store.db"
        self.environment = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(home),
            "https_proxy": "http://127.0.0.1:1",  # so that no test can reach a hosted service
            "G_SLICE": "always-malloc",
            "G_DEBUG": "fatal-criticals",
            # LeakSanitizer crashes on the thread-local storage of a library loaded at run time.
            "ASAN_OPTIONS": f"exitcode={SANITIZER_EXIT}:intercept_tls_get_addr=0",
            "UBSAN_OPTIONS": f"exitcode={SANITIZER_EXIT}",
            "TSAN_OPTIONS": f"atexit_sleep_ms=0:suppressions={ROOT}/tests/tsan.supp",
        }

    def start(self, *words, env=None, **options):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        return subprocess.Popen(
            [BUILD / "reckon", *map(str, words)],
            env=self.environment | (env or {}),
            cwd=self.home,
            **pipes | options,
        )

    def client(self, name, *words):
        """Runs a C program that was built against the shared library."""
        command = [BUILD / name, *map(str, words)]
        return subprocess.run(
            command, capture_output=True, text=True, env=self.environment, cwd=self.home
        )

    def finish(self, process, stdin=""):
        try:
            out, err = process.communicate(
                stdin.encode() if isinstance(stdin, str) else stdin, timeout=300
            )
        finally:
            process.kill()
        outcome = Outcome(process.returncode, (out or b"").decode(), (err or b"").decode())
        assert outcome.code in (0, 1, 2, 3, 130), outcome.err
        return outcome

    def __call__(self, *words, stdin="", **options):
        return self.finish(self.start(*words, **options), stdin)

    def solve(self, server, task, text, strategy=None, *words, **options):
        chosen = ["-s", strategy] if strategy else []
        return self("solve", task, text, "--graph", *server.flags, *chosen, *words, **options)

    def eval(self, server, *words, **options):
        return self("eval", *words, "--json", *server.flags, **options)

    def rows(self, name):
        return [json.loads(line) for line in (self.home / name).read_text().splitlines()]

    def write(self, name, content):
        """Writes a file in the home folder. A dict is written as JSON, which is also YAML."""
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            content = json.dumps(content, indent=1)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.005)


@contextlib.contextmanager
def started(*command):
    """Runs a script that serves until it is ended, and gives the line it prints when ready."""
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True) as process:
        try:
            line = process.stdout.readline().strip()
            assert line, f"{command[0]} did not start"
            yield line
        finally:
            process.terminate()
