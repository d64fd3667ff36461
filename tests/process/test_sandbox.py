"""What a model's code cannot do: as root and as an ordinary user, under Landlock and bubblewrap.

Every target is a file, a socket or a process of the test's own.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
from support.program import BUILD, ROOT, Reckon

NOBODY = 65534
WITHOUT_LANDLOCK = [sys.executable, ROOT / "tests/support/without_landlock.py"]


class Place(Reckon):
    """A home that the user under test owns, with a copy of the program."""

    def __init__(self, home, serve, wrapper, user):
        super().__init__(home)
        self.serve, self.wrapper, self.user = serve, wrapper, user
        self.program = shutil.copy(BUILD / "reckon", home)
        self.secret = self.write("secret.txt", "hidden")
        (home / "tmp").mkdir()
        self.environment |= {"PATH": "/usr/bin:/bin", "TMPDIR": str(home / "tmp")}
        for path in [home, *home.iterdir()] if user else []:
            os.chown(path, user, user)

    def start(self, *words, env=None):
        become = [
            shutil.which("setpriv"),
            f"--reuid={self.user}",
            f"--regid={self.user}",
            "--clear-groups",
        ]
        return subprocess.Popen(
            [*self.wrapper, *(become if self.user else []), self.program, *map(str, words)],
            env=self.environment | (env or {}),
            cwd=self.home,
            **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
        )

    def run(self, code, *words, task="code", **options):
        server = self.serve(f"```python\nimport ctypes, os, socket, time\n{code}\n```")
        job = json.dumps({"prompt": "p", "tests": "assert True"})
        return self.solve(server, task, job, "io", "--no-store", *words, **options)


@pytest.fixture(params=["landlock", "landlock as nobody", "bubblewrap", "bubblewrap as nobody"])
def place(request, serve):
    if "nobody" in request.param and os.getuid():
        pytest.skip("only root can become another user")
    with tempfile.TemporaryDirectory() as home:
        wrapper = WITHOUT_LANDLOCK if "bubblewrap" in request.param else []
        made = Place(Path(home), serve, wrapper, NOBODY if "nobody" in request.param else 0)
        first = made.run("open('mine', 'w').write('x')")
        if wrapper and "cannot confine" in first.err:
            pytest.skip("bubblewrap does not work here")
        assert first["status"] == "solved", first["feedback"]
        yield made
        assert list((made.home / "tmp").iterdir()) == []


def attempting(*attempts):
    """Code that passes only if every attempt is refused."""
    return f"""
libc = ctypes.CDLL(None, use_errno=True)
def call(*words):
    if libc.syscall(*words) < 0: raise OSError(ctypes.get_errno(), "")
for attempt in {list(attempts)!r}:
    try: exec(attempt)
    except OSError: continue
    raise Exception(attempt)
"""


def test_it_reaches_no_file_of_the_users(place):
    path, before = repr(str(place.secret)), place.secret.stat()
    attempts = [
        *(f"open({path}, '{mode}')" for mode in "rwa"),
        f"os.listdir({str(place.home)!r} + '/.')[2]",
        f"os.open({path}, os.O_RDONLY | os.O_TRUNC)",
        f"os.truncate({path}, 0)",
        f"os.chmod({path}, 0o777)",
        f"os.chown({path}, -1, os.getgid())",
        f"os.utime({path}, (0, 0))",
        f"os.setxattr({path}, 'user.x', b'1')",
        f"os.link({path}, 'linked')",
        f"os.symlink({path}, 'pointer'); open('pointer')",
        f"os.rename({path}, 'moved')",
        f"os.remove({path})",
        f"open({path} + '.new', 'w')",
        f"open('/proc/{os.getpid()}/environ')",
    ]
    code = attempting(*attempts).replace("except OSError", "except (OSError, IndexError)")
    result = place.run(code + "assert 'TOKEN' not in os.environ", env={"TOKEN": "x"})
    assert result["status"] == "solved", result["feedback"]
    assert (place.secret.read_text(), place.secret.stat().st_ctime_ns) == (
        "hidden",
        before.st_ctime_ns,
    )


def test_it_opens_no_socket_and_signals_no_other_process(place):
    with subprocess.Popen(["sleep", "60"], user=place.user or None) as other:
        attempts = [
            *(
                f"socket.socket({family.value}, {kind.value})"
                for family in (socket.AF_INET, socket.AF_INET6, socket.AF_UNIX)
                for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)
            ),
            "socket.socketpair(type=socket.SOCK_DGRAM)",
            "call(425, 1, ctypes.create_string_buffer(120))",  # io_uring_setup
            f"os.kill({other.pid}, 9)",
            f"os.pidfd_open({other.pid})",
            f"import resource; resource.prlimit({other.pid}, resource.RLIMIT_CPU, (0, 0))",
            f"import fcntl; fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, {other.pid})",
        ]
        result = place.run(attempting(*attempts))
        is_alive = other.poll() is None
        other.kill()
    assert result["status"] == "solved" and is_alive, result["feedback"]


@pytest.mark.parametrize(
    ("code", "feedback"),
    [
        (
            "for _ in range(400):\n    os.fork() or time.sleep(60)\ntime.sleep(60)",
            "limit of 128 processes",
        ),
        ("kept = bytearray(2 << 30)", "MemoryError"),
        ("os.fork()\nkept = b'x' * (600 << 20)\ntime.sleep(60)", "limit of 1024 MiB of memory"),
        ("open('big', 'wb').write(bytes(65 << 20))", "File too large"),
        (
            "for i in range(9):\n    open(str(i), 'wb').write(bytes(60 << 20))\ntime.sleep(60)",
            "256 MiB of files",
        ),
        (
            "os.mkdir('locked', 0)\nfor _ in range(3000):\n"
            "    os.mkdir('d'); os.chdir('d')\ntime.sleep(60)",
            "256 MiB of files",
        ),
        (
            "import tempfile\nkept = [tempfile.TemporaryFile() for _ in range(9)]\n"
            "for file in kept: file.write(bytes(60 << 20))\ntime.sleep(60)",
            "256 MiB of files",
        ),
    ],
    ids=["processes", "memory", "memory in all", "a file", "files", "depth", "unnamed files"],
)
@pytest.mark.slow
def test_it_exhausts_nothing(place, code, feedback):
    result = place.run(code, task=place.write("t.yaml", {"extends": "code", "check_timeout": 90}))
    assert result["status"] == "unsolved" and feedback in result["feedback"]


@pytest.mark.slow
def test_memory_that_forked_processes_share_counts_once(place):
    code = """
kept = b'x' * (400 << 20)
for _ in range(3):
    if not os.fork():
        time.sleep(1)
        os._exit(0)
for _ in range(3): os.wait()"""
    result = place.run(code)
    assert result["status"] == "solved", result["feedback"]


def test_it_does_not_outlive_its_time(place):
    task = place.write("t.yaml", {"extends": "code", "check_timeout": 1})
    name = f"guest-{os.getpid()}"
    code = f"""
ctypes.CDLL(None).prctl(15, b'{name}')
if not os.fork():
    try: os.setsid()
    except OSError: pass
while True: time.sleep(0.1)"""
    assert "timed out after 1 s" in place.run(code, task=task)["feedback"]
    living = subprocess.run(
        ["grep", "-lsx", name, *Path("/proc").glob("[0-9]*/comm")], capture_output=True
    )
    assert living.stdout == b""


def test_a_confined_check_reads_its_folder_and_what_is_lent_and_writes_its_own(place):
    lent = place.write("lent/words.txt", "lent")
    place.write(
        "task/check.sh",
        f"cat own.txt {lent} >copy; ! cat {place.secret} && ! echo x >own.txt && cat copy",
    )
    own = place.write("task/own.txt", "own ")
    keys = {"description": "d", "check": ["sh", "check.sh"], "sandbox": {"read": ["../lent"]}}
    result = place.run("", task=place.write("task/t.yaml", keys))
    assert (result["status"], result["feedback"]) == ("solved", "own lent")
    assert own.read_text() == "own " and not (own.parent / "copy").exists()


def test_where_nothing_can_confine_it_refuses_until_told_otherwise(serve, tmp_path):
    place = Place(tmp_path, serve, WITHOUT_LANDLOCK, 0)
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/python3").symlink_to("/usr/bin/python3")
    place.environment["PATH"] = str(tmp_path / "bin")
    reading = f"open({str(place.secret)!r})"
    refused, lifted = place.run(reading), place.run(reading, "--no-sandbox")
    assert refused.code == 2 and "--no-sandbox" in refused.err
    assert lifted["status"] == "solved" and "unconfined" in lifted.err
    assert "does not take --no-sandbox" in place("serve", "--no-sandbox").err


OWN_SERVER = """import os, socket, sys
from calc import add
try:
    socket.create_connection(("127.0.0.1", PORT), 5)
    sys.exit("it reached a server outside")
except ConnectionRefusedError:
    pass
with socket.create_server(("127.0.0.1", PORT)) as server:
    socket.create_connection(("localhost", PORT)).send(b"x")
    assert server.accept()[0].recv(1) == b"x"
assert os.getuid() == UID
assert add(2, 3) == 5
"""


def test_a_check_of_improve_reaches_its_own_server_and_no_other(place):
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        pytest.skip("this machine has no user namespaces")
    with socket.create_server(("127.0.0.1", 0)) as outside:
        facts = f"PORT, UID = {outside.getsockname()[1]}, {place.user or os.getuid()}\n"
        place.write("project/check.py", facts + OWN_SERVER)
        place.write("project/calc.py", "def add(a, b):\n    return a - b\n")
        words = ["--dir", "project", "--check", "python3 check.py", "--no-store", "--json"]
        result = place("improve", "Fix it", *words, "-s", "line-search:mutate=only")
    assert result["status"] == "solved", result["start_feedback"]
