"""The copies in which `reckon improve` checks its candidates."""

import subprocess
import sys
import venv

import pytest
from support.projects import BROKEN, MENDED, TEST, fenced

WRONG = BROKEN.replace("-", "*")


def in_one_copy(project, serve, *candidates, **options):
    server = serve(lambda _: [fenced(text) for text in candidates])
    return project.improve(
        server, "-s", f"best-of-n:n={len(candidates)}", "--check-jobs", 1, **options
    )


def test_a_c_project_is_built_and_tested(project, serve):
    source = "int main(void) { return 1; }\n"
    recipe = "test: main\n\t./main\n\ttouch -d 2001-01-01 main\n\tcp -p main kept\nmain: main.c\n"
    project.write({"main.c": source, "Makefile": recipe, ".gitignore": "main\n"})
    subprocess.run(["make", "main"], cwd=project.folder, check=True, capture_output=True)
    server = serve(fenced(source.replace("1", "0")))
    assert project.improve(server, files=["main.c"], check="make test")["status"] == "solved"


@pytest.mark.parametrize(
    "act",
    [
        "open('test.py', 'w')",
        "os.remove('data/a')",
        "os.rename('data', 'b'); os.symlink('/', 'data')",
    ],
)
def test_changing_another_file_fails_and_the_next_candidate_finds_it_whole(project, serve, act):
    project.write({"data/a": "a", "test.py": "assert open('data/a').read() == 'a'\n" + TEST})
    result = in_one_copy(project, serve, f"import os\n{act}\n{MENDED}", MENDED)
    assert "running the check changed" in result.thoughts()[0]["reason"]
    assert (result["status"], result["answer_thought"]) == ("solved", 2)


@pytest.mark.parametrize("is_repository", [True, False])
def test_ignored_and_new_files_may_change_and_do_not_last(project, serve, is_repository):
    writes = "assert open('out/log').read() == 'old'\n"
    writes += "open('out/log', 'a').write('x')\nopen('new', 'x')\n"
    project.write({".gitignore": "out/\n", "out/log": "old", "test.py": writes + TEST})
    if is_repository:
        project.git("init")
    assert in_one_copy(project, serve, WRONG, MENDED)["status"] == "solved"


@pytest.mark.parametrize(
    "act",
    [
        "open(P, 'a').write('x')",
        "os.chmod(P, 0o777)",
        "os.utime(P, (1, 1))",
        "os.chmod('link', 0o777)",
        "os.fchmod(os.open(P, os.O_RDONLY), 0o777)",
        "os.utime(os.open(P, os.O_RDONLY), (1, 1))",
        "os.link(P, 'hard')",
        "open(os.path.dirname(P) + '/../calc.py')",
        "import socket; socket.socket(socket.AF_UNIX)",
    ],
)
def test_a_large_ignored_folder_is_lent_and_cannot_be_changed(project, serve, act):
    project.write({".gitignore": "big\n"} | {f"big/{i}": "lent" for i in range(1001)})
    (project.folder / "link").symlink_to("big/0")
    before = project.state()
    start = "import os\nP = os.path.realpath('big/0')\nassert open(P).read() == 'lent'\n"
    result = in_one_copy(project, serve, f"{start}{act}\n{MENDED}", start + MENDED)
    assert "Error" in result.thoughts()[0]["reason"] and result["answer_thought"] == 2
    assert project.state() == before


def test_links_and_full_paths_lead_to_the_copy_and_a_named_scorer_is_readable(project, serve):
    (project.folder / "sub").mkdir()
    (project.folder / "sub/calc.py").symlink_to(project.folder / "calc.py")
    scorer = project.reckon.write("outside/test.py", "import sys\nsys.path.insert(0, '.')\n" + TEST)
    check = f"cd {project.folder}/sub && {sys.executable} {scorer}"
    assert project.improve(serve(fenced(MENDED)), check=check)["status"] == "solved"


def test_the_users_other_files_are_read_only_if_named(project, serve):
    secret = project.reckon.write("data/numbers", "1")
    project.write({"test.py": f"open({str(secret)!r})\n{TEST}"})
    server = serve(fenced(MENDED))
    refused = project.improve(server, "-s", "cot")
    assert refused.code == 1 and f"--read {secret} lends it" in refused["notes"][0]
    assert not server.requests
    assert project.improve(server, "-s", "cot", "--read", secret.parent).code == 0


INSTALLS = {
    "path": ("calc.pth", "{source}\n", 0),
    "finder": ("__editable___calc_finder.py", "MAPPING = {{'calc': '{source}/calc'}}\n", 0),
    "renamed": ("__editable___calc_finder.py", "MAPPING = {{'other': '{source}/calc'}}\n", 2),
    "hook": ("_calc_editable_loader.py", "install(['ninja', '-C', '{source}'])\n", 2),
}


@pytest.mark.parametrize("place", ["project/.venv", "elsewhere"])
@pytest.mark.parametrize("install", INSTALLS)
def test_an_editable_install_tests_the_copy_or_is_refused(project, serve, install, place):
    name, text, code = INSTALLS[install]
    (project.folder / "calc.py").unlink()
    project.write({"src/calc.py": BROKEN})
    environment = project.reckon.home / place
    venv.create(environment, symlinks=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / name).write_text(text.format(source=project.folder / "src"))
    check = f"{environment}/bin/python test.py"
    result = project.improve(serve(fenced(MENDED)), files=["src/calc.py"], check=check)
    assert result.code == code and ("editable mode" in result.err) == (code == 2)


def test_a_check_that_always_changes_a_file_is_pointed_out_before_any_call(project, serve):
    project.write({"log.txt": "old\n"})
    server = serve(fenced(MENDED))
    result = project.improve(server, check="echo new > log.txt")
    assert "running the check changed log.txt" in result["notes"][0] and not server.requests
