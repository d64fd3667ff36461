"""What `cmake --install` and CPack give, used from elsewhere."""

import os
import pty
import re
import subprocess

import pytest
from support.program import BUILD, ROOT

pytestmark = pytest.mark.slow

MANUAL = (ROOT / "docs/c-api.md").read_text()


def output(*command, **options):
    return subprocess.check_output(list(map(str, command)), text=True, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """Moved after it is installed, so that nothing can depend on where that was."""
    folder = tmp_path_factory.mktemp("install")
    output("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def runs_the_main_job(reckon, prefix, model):
    words = ["solve", "game24", "1 2 3 4", "-s", "tot-dfs", "--temperature", 0, "-m", model]
    done = subprocess.run(
        list(map(str, [prefix / "bin/reckon", *words])),
        env=reckon.environment | {"LD_DEBUG": "files"},
        cwd=reckon.home,
        capture_output=True,
        text=True,
    )
    loaded = re.findall(r"calling init: (\S+)", done.stderr)
    assert any("libllama" in path for path in loaded)
    assert [path for path in loaded if path.startswith((str(ROOT), str(BUILD)))] == []
    return eval(done.stdout) == 24


@pytest.mark.model
def test_the_program_needs_nothing_of_the_clone(reckon, prefix, small_model):
    assert "libllama" in output(prefix / "bin/reckon", "--version")
    assert runs_the_main_job(reckon, prefix, small_model)


@pytest.mark.model
def test_the_package_holds_a_working_program(reckon, small_model):
    output("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", reckon.home, cwd=reckon.home)
    (package,) = reckon.home.glob("reckon_*.deb")
    output("dpkg-deb", "--extract", package, reckon.home / "root")
    assert "python3" in output("dpkg-deb", "--field", package, "Recommends")
    output(
        "dpkg-query",
        "--status",
        *output("dpkg-deb", "--field", package, "Depends").replace(",", " ").split(),
    )
    assert runs_the_main_job(reckon, reckon.home / "root/usr", small_model)


@pytest.mark.parametrize("route", ["pkg-config", "cmake"])
def test_an_outside_project_builds_against_it(reckon, serve, prefix, route):
    reckon.write("main.c", re.search(r"```c\n(.*?)```", MANUAL, re.S)[1])
    reckon.write("CMakeLists.txt", re.search(r"```cmake\n(.*?)```", MANUAL, re.S)[1])
    steps = {"4 9 10 13": "13 - 9 = 4", "4 4 10": "10 - 4 = 6", "4 6": "4 * 6 = 24"}
    server = serve(lambda request: "sure" if request.n > 1 else steps[request.prompt])
    (library,) = prefix.rglob("libreckon.so.0")
    env = reckon.environment | {"OPENAI_BASE_URL": server.url, "RECKON_MODEL": "openai/scripted"}
    if route == "cmake":
        command = f"cmake . -DCMAKE_PREFIX_PATH={prefix} >&2 && cmake --build . >&2 && ./mine"
    else:
        env |= {"PKG_CONFIG_PATH": f"{library.parent}/pkgconfig", "LD_LIBRARY_PATH": library.parent}
        command = "cc -std=c99 -Wall -Werror main.c $(pkg-config --cflags --libs reckon) && ./a.out"
    assert eval(output("sh", "-c", command, env=env, cwd=reckon.home)) == 24


def test_the_man_page_has_every_option(reckon, prefix):
    page = (prefix / "share/man/man1/reckon.1").read_text().replace("\\-", "-")
    for command in (
        "solve",
        "improve",
        "eval",
        "tune",
        "serve",
        "mcp",
        "show",
        "runs",
        "export",
        "tasks",
    ):
        for flag in re.findall(r"^  (?:-\w,|   ) (--[a-z-]+)", reckon(command, "--help").out, re.M):
            assert re.search(rf"^\.B (-\w, )?{flag}\b", page, re.M), flag


@pytest.mark.parametrize("shell", ["bash", "zsh"])
def test_tab_completes_commands_tasks_options_and_strategies(reckon, prefix, shell):
    start = {
        "bash": f"source {prefix}/share/bash-completion/completions/reckon",
        "zsh": f"fpath=({prefix}/share/zsh/site-functions $fpath); autoload compinit; compinit -u",
    }[shell]
    ours, theirs = pty.openpty()
    env = reckon.environment | {"PATH": f"{prefix}/bin:{os.environ['PATH']}", "TERM": "xterm"}
    command = ["setsid", "--ctty", "--wait", shell, "--norc" if shell == "bash" else "-f"]
    with subprocess.Popen(
        command, stdin=theirs, stdout=theirs, stderr=theirs, env=env, cwd=reckon.home
    ) as process:
        os.write(ours, f"{start}\nreckon sol\tgam\t1,2,3,4 --dry\t-s least\t>plan\nexit\n".encode())
        process.wait(60)
    os.close(ours), os.close(theirs)
    assert "strategy: least-to-most" in (reckon.home / "plan").read_text()
