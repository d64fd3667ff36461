"""Other people's clients at fixed versions, and a way to run one that can reach only the server."""

import contextlib
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from support.program import ROOT

# Each goes in without its requirements. These are the ones that it uses and the tests' own lack.
PACKAGES = {
    "anthropic": "anthropic==2.25.0 docstring_parser==0.18.0",
    "codex": "openai-codex-cli-bin==0.173.0",  # OpenAI's own build of Codex CLI
    "mini": """mini-swe-agent==2.4.6 litellm==1.108.22 aiohappyeyeballs==2.7.1 aiohttp==3.14.5
        aiosignal==1.4.0 fastuuid==0.14.0 frozenlist==1.8.0 importlib_metadata==8.9.0
        multidict==7.3.0 propcache==0.5.4 pydantic-settings==2.16.4 python-dotenv==1.2.5
        tokenizers==0.23.3 yarl==1.25.1 zipp==4.1.2
        rich==15.0.0 typer==0.34.0 prompt_toolkit==3.0.53 platformdirs==4.16.0
        annotated-doc==0.0.7 markdown-it-py==4.4.0 shellingham==1.5.4 wcwidth==0.9.7
        mdurl==0.1.2""",
}
PORT = 8024  # at which a client finds the server

# Runs in the new network namespace: raises loopback, hands a listening socket out of the namespace,
# and becomes the client.
INSIDE = f"""
import fcntl, os, socket, struct, sys
SIOCSIFFLAGS, IFF_UP = 0x8914, 1
fcntl.ioctl(socket.socket(), SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
listener = socket.create_server(("127.0.0.1", {PORT}))
with socket.socket(fileno=int(sys.argv[1])) as way_out:
    socket.send_fds(way_out, [b"."], [listener.fileno()])
os.execv(sys.argv[2], sys.argv[2:])
"""


def installed(name):
    """The client's folder under .deps. Skips the test if the client cannot be installed."""
    packages = PACKAGES[name].split()
    folder = (ROOT / ".deps").resolve() / "clients" / packages[0].replace("==", "-")
    if folder.exists():
        return folder
    folder.parent.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        target = Path(scratch) / "target"
        flags = ["--quiet", "--no-deps", "--no-compile", "--disable-pip-version-check"]
        pip = [sys.executable, "-m", "pip", "install", *flags, "--target", target, *packages]
        if (done := subprocess.run(pip, capture_output=True, text=True)).returncode:
            pytest.skip(f"{packages[0]} cannot be installed: {done.stderr[-200:]}")
        with contextlib.suppress(OSError):  # another test has installed it meanwhile
            target.rename(folder)
    return folder


def copy(source, sink):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            sink.sendall(data)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_WR)


def relay(client, port):
    with client, socket.create_connection(("127.0.0.1", port)) as server:
        back = threading.Thread(target=copy, args=(server, client), daemon=True)
        back.start()
        copy(client, server)
        back.join()


def forward(listener, port):
    with contextlib.suppress(OSError):
        while True:
            threading.Thread(target=relay, args=(listener.accept()[0], port), daemon=True).start()


def run_offline(command, front, home, env=None, timeout=120):
    """Runs it in `home`, in a network namespace whose one open port leads to the server `front`."""
    unshare = [shutil.which("unshare") or "false", "--map-root-user", "--net"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        pytest.skip("no network namespace can be made here")
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            process = subprocess.Popen(
                [*unshare, sys.executable, "-c", INSIDE, str(theirs.fileno()), *command],
                env={"HOME": str(home), "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8"} | (env or {}),
                cwd=home,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                text=True,
                start_new_session=True,
            )
        handed = socket.recv_fds(ours, 1, 1)[1]
    assert handed, process.communicate()[1]
    with socket.socket(fileno=handed[0]) as listener:
        threading.Thread(target=forward, args=(listener, front.port), daemon=True).start()
        try:
            out, err = process.communicate(timeout=timeout)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            listener.shutdown(socket.SHUT_RDWR)
    return subprocess.CompletedProcess(command, process.returncode, out, err)
