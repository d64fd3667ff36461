"""The wheel, installed in a fresh environment that knows nothing of the checkout."""

import re
import ssl
import subprocess
import sys

import pytest
from support import game24
from support.program import ROOT
from support.server import Server

pytestmark = [pytest.mark.slow, pytest.mark.model]


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """With the native libllama, as the portable one takes three times as long to build."""
    folder = tmp_path_factory.mktemp("wheel")
    wheel = output(ROOT / "scripts/wheel", folder, (ROOT / ".deps/llama").resolve()).strip()
    assert re.search(r"/reckon_llm-[\d.]+-py3-none-manylinux_", wheel)
    output(sys.executable, "-m", "venv", folder / "venv")
    output(folder / "venv/bin/pip", "install", "--no-index", wheel)
    return folder / "venv/bin"


def test_it_solves_on_a_real_model_with_its_own_libraries(reckon, programs, small_model):
    program = (
        "import reckon, sys\n"
        "engine = reckon.Engine(sys.argv[1], temperature=0)\n"
        "print(engine.solve('game24', '1 2 3 4', 'tot-dfs').answer)\n"
        "print(open('/proc/self/maps').read())"
    )
    answer, maps = output(
        programs / "python", "-c", program, small_model, env=reckon.environment, cwd=reckon.home
    ).split("\n", 1)
    assert eval(answer) == 24
    for name in ("libreckon", "libllama", "libggml", "libcurl", "libglib", "libsqlite"):
        paths = re.findall(rf"/\S*/{name}\S*", maps)
        assert paths and all(path.startswith(str(programs.parent)) for path in paths), name


def test_it_trusts_a_certificate_only_when_told_to(reckon, programs, game):
    key, certificate = reckon.home / "key.pem", reckon.home / "certificate.pem"
    words = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    output("openssl", *words.split(), "-keyout", key, "-out", certificate)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    server = Server(game24.perfect, context)
    program = (
        "import reckon, sys\n"
        "print(reckon.solve(sys.argv[1], '4 9 10 13', model='m', base_url=sys.argv[2]).status)"
    )

    def solve(**environment):
        return subprocess.run(
            [programs / "python", "-c", program, game, server.url],
            env=reckon.environment | {"https_proxy": ""} | environment,
            capture_output=True,
            text=True,
        )

    try:
        assert re.search("ModelError: .*certificate", solve().stderr)
        assert solve(SSL_CERT_FILE=certificate).stdout == "solved\n"
    finally:
        server.close()


def test_it_has_the_command(reckon, programs):
    assert "libllama" in output(programs / "reckon", "--version", env=reckon.environment)


def test_it_ships_its_types(reckon, programs):
    path = reckon.write(
        "mine.py", "import reckon\ncalls: str = reckon.solve('a', 'b').usage.calls\n"
    )
    mypy = [sys.executable, "-m", "mypy", "--strict", "--python-executable", programs / "python"]
    done = subprocess.run([*mypy, path], cwd=reckon.home, capture_output=True, text=True)
    assert re.findall(r"\[([a-z-]+)\]$", done.stdout, re.M) == ["assignment"]
