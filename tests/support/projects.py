"""Small projects for `reckon improve`, and replies that rewrite them."""

import os
import subprocess

BROKEN = "def add(a, b):\n    return a - b\n"
MENDED = "def add(a, b):\n    return a + b\n"
TEST = "from calc import add\nassert add(2, 3) == 5, f'add gave {add(2, 3)}'\n"
WHOLE = "best-of-n:n=16,early=on"
SCORE = "import json, calc\nprint(json.dumps({'score': calc.VALUE}))\n"


def fenced(text, name=None):
    return f"{name}\n```python\n{text}```\n" if name else f"```\n{text}```\n"


def value(number):
    return fenced(f"VALUE = {number}\n")


class Project:
    def __init__(self, reckon):
        self.reckon = reckon
        self.folder = reckon.home / "project"
        self.temporary = reckon.home / "tmp"
        self.temporary.mkdir()
        reckon.environment["TMPDIR"] = str(self.temporary)
        self.write({"calc.py": BROKEN, "test.py": TEST})

    def write(self, files):
        for name, text in files.items():
            self.reckon.write(f"project/{name}", text)
        return self

    def scored(self, start=5):
        return self.write({"calc.py": f"VALUE = {start}\n", "test.py": SCORE})

    def words(self, server, *words, files=("calc.py",), check="python3 test.py", strategy=WHOLE):
        """With `strategy=None`, Reckon picks one."""
        given = ["--dir", self.folder, "--check", check, "--graph", *server.flags]
        given += ["-s", strategy] if strategy and "-s" not in words else []
        return ["improve", "Mend it.", *files, *given, *words]

    def improve(self, server, *words, **options):
        return self.reckon(*self.words(server, *words, **options))

    def git(self, *words, stdin=b""):
        subprocess.run(
            ["git", *words], cwd=self.folder, input=stdin, check=True, capture_output=True
        )

    def applied(self, result, name="calc.py"):
        self.git("apply", stdin=result["answer"].encode())
        return (self.folder / name).read_bytes().decode()

    def state(self):
        paths = (
            os.path.join(at, name)
            for at, folders, names in os.walk(self.folder)
            for name in folders + names
        )
        return {path: (os.lstat(path).st_ctime_ns, os.lstat(path).st_size) for path in paths}
