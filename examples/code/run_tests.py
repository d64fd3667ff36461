"""Runs a model's function against the visible or the hidden tests, under bubblewrap.

The sandbox has no network, a read-only /usr, nothing else of the machine, and limits on time,
memory, processes and files.
"""

import ast
import json
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import textwrap

SECONDS = 10
SANDBOX = [
    *("bwrap", "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
    *("--clearenv", "--ro-bind", "/usr", "/usr", "--dev", "/dev", "--remount-ro", "/dev"),
    *("--ro-bind-try", "/lib", "/lib", "--ro-bind-try", "/lib64", "/lib64"),
    *("--size", str(16 << 20), "--tmpfs", "/tmp", "--chdir", "/tmp", "--remount-ro", "/"),
    *("/usr/bin/prlimit", f"--cpu={SECONDS}", f"--as={1 << 30}", f"--fsize={1 << 20}"),
    *("--nproc=64", "--core=0", "/usr/bin/python3", "-IS", "-c"),
    "import sys; print('started', flush=True); exec(sys.stdin.read(), {'__name__': 'answer'})",
]


def parses(source: str) -> bool:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return False
    return True


def whole_function(prompt: str, name: str, answer: str) -> str:
    """A model may give the function, or only its body."""
    if re.search(rf"^def {re.escape(name)}\b", answer, re.M):
        future = r"(?m)^from __future__ .*\n"  # it is an error anywhere but first
        return "".join(re.findall(future, answer)) + f"{prompt}\n{re.sub(future, '', answer)}"
    bodies = [answer, f"    {answer}", textwrap.indent(answer, "    ")]
    programs = [f"{prompt}\n{body}" for body in bodies if body.startswith(" ")]
    return next(filter(parses, programs), programs[-1])


def visible_tests(prompt: str) -> str:
    """An assertion for each `>>>` line that a value follows."""
    examples = re.findall(r">>> (.+)\n *(\S.*)", prompt)
    return "\n".join(
        f"got = ({call}\n)\nassert got == ({value}\n), {call!r} + f' gave {{got!r}}, not ' "
        f"+ {value!r}"
        for call, value in examples
        if parses(f"({call}\n) == ({value}\n)")
    )


def main() -> int:
    case = json.load(sys.stdin)
    prompt, name = case["input"]["prompt"], case["input"]["entry_point"]
    tests = f"{case['label']}\ncheck({name})" if sys.argv[1] == "hidden" else visible_tests(prompt)
    if not shutil.which("bwrap"):
        print("install bubblewrap: no model's code runs without it", file=sys.stderr)
        return 2
    # Code that exits early has not passed.
    last_word = secrets.token_hex()
    program = f"{whole_function(prompt, name, case['answer'])}\n{tests}\nprint({last_word!r})"
    with tempfile.TemporaryFile() as file:
        try:
            subprocess.run(
                SANDBOX, input=program.encode(), stdout=file, stderr=file, timeout=SECONDS
            )
        except subprocess.TimeoutExpired:
            print(f"it ran for more than {SECONDS} seconds")
            return 1
        file.seek(0)
        output = file.read().decode(errors="replace")
    if not output.startswith("started"):
        print(f"the sandbox did not start: {output}", file=sys.stderr)
        return 2
    if last_word in output:
        return 0
    lines = output.strip().splitlines()[1:]
    print(lines[-1][:500] if lines else "it ended before its tests did")
    return 1


if __name__ == "__main__":
    sys.exit(main())
