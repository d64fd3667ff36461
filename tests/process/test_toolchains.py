"""Real toolchains in the sandbox of `reckon improve`, with no option."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import venv
import zipfile
from pathlib import Path

import pytest
from support.program import BUILD, ROOT
from support.projects import BROKEN, MENDED, fenced

pytestmark = pytest.mark.slow

ADD = "int add(int a, int b) { return a - b; }\n"
C_FILES = {"m.c": ADD, "t.c": "int add(int, int);\nint main(void) { return add(2, 3) != 5; }\n"}
TOKEN = "the-users-own-token"


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"{' and '.join(missing)} is not installed")


def run(project, command, **variables):
    """As the user would, outside the sandbox."""
    environment = project.reckon.environment | variables
    subprocess.run(command, shell=True, cwd=project.folder, env=environment, check=True)


def mends(project, serve, name, check, *words, wrong=("a - b", "a * b"), right=("a - b", "a + b")):
    """A wrong candidate and then the right one, both of the start's size, in the same copy."""
    text, before = (project.folder / name).read_text(), project.state()
    server = serve(lambda _: [fenced(text.replace(*change)) for change in (wrong, right)])
    words = ["-s", "best-of-n:n=2", "--check-jobs", 1, "--check-timeout", 300, *words]
    result = project.improve(server, *words, files=[name], check=check)
    assert (result["status"], result["answer_thought"]) == ("solved", 2), result.out + result.err
    assert project.state() == before and "cannot run" not in result.err
    return result


def hiding(project, *names):
    """Writes files with credentials, and gives the start of a check that fails if it reads one."""
    paths = [project.reckon.home / name for name in names]
    for path in paths:
        if not path.exists():
            project.reckon.write(path, f"# {TOKEN}\n")
    script = "".join(f"! cat {path} 2>/dev/null || exit 9\n" for path in paths)
    project.write({"hidden.sh": script + f'! grep -rqs {TOKEN} "$HOME"\n'})
    return "sh hidden.sh && "


@pytest.mark.parametrize("place", ["user", "environment"])
def test_pytest_finds_packages_and_imports_the_copy_of_an_editable_one(project, serve, place):
    (project.folder / "calc.py").unlink()
    test = "import calc, helper\ndef test_add(): assert calc.add(2, 3) == helper.FIVE\n"
    project.write({"src/calc.py": BROKEN, "test_calc.py": test})
    python = Path(sys.base_prefix, "bin/python3")
    base = project.reckon.home / ".local"
    if place == "environment":
        base = project.folder / ".venv"
        venv.create(base, symlinks=True)
        python = ".venv/bin/python"
    packages = base / "lib/python{}.{}/site-packages".format(*sys.version_info)
    project.reckon.write(packages / "helper.py", "FIVE = 5\n")
    project.reckon.write(packages / "__editable__.calc.pth", f"{project.folder}/src\n")
    for name in ["pytest", "_pytest", "pluggy", "iniconfig", "packaging", "pygments", "py.py"]:
        source = Path(pytest.__file__).parents[1] / name
        (shutil.copytree if source.is_dir() else shutil.copy)(source, packages / name)
    check = hiding(project, ".local/share/keyring", ".pypirc") + f"{python} -m pytest -q"
    assert mends(project, serve, "src/calc.py", check)["tests_run"] == 1


@needs("make", "cc")
@pytest.mark.parametrize("is_built", [False, True])
def test_make_compiles_only_what_a_candidate_changes(project, serve, is_built):
    project.write(C_FILES | {"Makefile": "test: t\n\t./t\nt: t.o m.o\n"})
    if is_built:
        run(project, "make t")
    said = mends(project, serve, "m.c", "make test")["feedback"]
    assert "m.c" in said and "t.c" not in said


@needs("make", "cc")
def test_each_copy_builds_on_a_start_of_its_own(project, serve):
    project.write(C_FILES | {"Makefile": "test: t\n\tsleep 0.3; ./t\nt: t.o m.o\n"})
    server = serve(lambda _: [fenced(ADD.replace("-", sign)) for sign in "*/%"])
    words = ["-s", "best-of-n:n=3", "--check-jobs", 2]
    result = project.improve(server, *words, files=["m.c"], check="make test")
    assert [("m.c" in t["reason"], "t.c" in t["reason"]) for t in result.thoughts()] == [
        (True, False)
    ] * 3


INCLUDING = {
    "add.h": "static " + ADD,
    "add.c": "static " + ADD,
    "m.c": ADD,
    "t.c": '#include "add.@"\nint main(void) { return add(2, 3) != 5; }\n',
}


@needs("make", "cc")
@pytest.mark.parametrize("is_built", [False, True])
@pytest.mark.parametrize("name", ["add.h", "add.c"])
def test_a_makefile_that_omits_a_dependency_gives_no_stale_verdict(project, serve, name, is_built):
    project.write({file: text.replace("@", name[-1]) for file, text in INCLUDING.items()})
    project.write({"Makefile": "test: t\n\t./t\nt: t.o\n"})
    if is_built:
        run(project, "make t")
    mends(project, serve, name, "make test")


@needs("cc")
def test_a_check_that_needs_a_clean_folder_gets_one(project, serve):
    check = "mkdir out && cd out && cc -c ../m.c ../t.c && cc m.o t.o && ./a.out"
    mends(project.write(C_FILES), serve, "m.c", check)


@needs("make", "cc")
def test_a_large_ignored_folder_of_objects_is_writable(project, serve):
    recipe = "test: out/t.o out/m.o\n\tcc -o out/t $^ && out/t\nout/%.o: %.c\n\tcc -c -o $@ $<\n"
    project.write(C_FILES | {"Makefile": recipe, ".gitignore": "out\n"})
    project.write({f"out/{i}.o": "" for i in range(1001)})
    mends(project, serve, "m.c", "make test")


@needs("cmake", "ninja", "make", "cc")
@pytest.mark.parametrize("built_by", [None, "Ninja", "'Unix Makefiles'"])
def test_cmake(project, serve, built_by):
    lists = "cmake_minimum_required(VERSION 3.16)\nproject(x C)\nadd_library(m SHARED m.c)\n"
    lists += "add_executable(t t.c)\ntarget_link_libraries(t m)\nenable_testing()\nadd_test(t t)\n"
    project.write(C_FILES | {"CMakeLists.txt": lists})
    check = "cmake --build build && ctest --test-dir build"
    if built_by:
        run(project, f"cmake -B build -G {built_by} && cmake --build build")
    else:
        check = f"cmake -B build -G Ninja && {check}"
    said = mends(project, serve, "m.c", check)["feedback"]
    assert "m.c.o" in said and "t.c.o" not in said


@needs("cc")
def test_sanitizers_find_an_overflow_and_a_leak(project, serve):
    text = "#include <stdlib.h>\nint main(void) {\n    for (int i = 0; i < 9; i++) {\n"
    text += "        char *p = malloc(4);\n        p[4] = 0; free(p);\n    }\n}\n"
    result = mends(
        project.write({"m.c": text}),
        serve,
        "m.c",
        "cc -g -fsanitize=address,undefined m.c && ./a.out",
        wrong=("p[4] = 0; free(p);", "p[3] = 0;"),
        right=("p[4]", "p[3]"),
    )
    assert "heap-buffer-overflow" in result["start_feedback"]
    assert "detected memory leaks" in result.thoughts()[0]["reason"]


@needs("bwrap", "ninja", "cc")
def test_a_sanitized_build_under_bubblewrap(project, serve):
    if subprocess.run("bwrap --unshare-all --ro-bind / / --proc /proc true", shell=True).returncode:
        pytest.skip("bubblewrap does not work here")
    rules = "rule cc\n  command = cc -fsanitize=address $in -o $out\nbuild t: cc t.c m.c\n"
    project.write(C_FILES | {"build.ninja": rules})
    server = serve(fenced(ADD.replace("-", "+")))
    words = project.words(server, "-s", "io", files=["m.c"], check="ninja && ./t")
    command = [sys.executable, ROOT / "tests/support/without_landlock.py", BUILD / "reckon", *words]
    done = subprocess.run(command, env=project.reckon.environment, capture_output=True)
    assert json.loads(done.stdout)["status"] == "solved", done.stdout


@needs("git")
def test_git_has_the_history_and_none_of_the_users_settings(project, serve):
    project.reckon.write(".gitconfig", f"[user]\nname = A\nemail = a@b\n[hub]\ntoken = {TOKEN}\n")
    start = hiding(project, ".gitconfig", ".git-credentials")
    run(project, "git init -q && git add . && git commit -qm One && git tag v1")
    run(project, f"git remote add origin https://a:{TOKEN}@localhost/x")
    check = (
        f"git describe --tags && git status --short && ! git config -l | grep {TOKEN} && "
        "git commit -qam Two && (cd $(mktemp -d) && ! git log 2>/dev/null && git init -q) && "
    )
    said = mends(project, serve, "calc.py", f"{start}{check}python3 test.py")["feedback"]
    assert said.startswith("v1\n M calc.py")


@needs("cargo")
def test_cargo_with_a_crate_from_a_mirror(project, serve):
    """The cache is laid out as a download from the mirror would leave it."""
    reckon = project.reckon
    reckon.environment["RUSTUP_HOME"] = os.environ.get("RUSTUP_HOME", f"{Path.home()}/.rustup")
    package = '[package]\nname = "{}"\nversion = "1.0.0"\nedition = "2021"\n'
    reckon.write("five-1.0.0/Cargo.toml", package.format("five"))
    reckon.write("five-1.0.0/src/lib.rs", "pub const FIVE: i32 = 5;\n")
    crate = reckon.write("mirror/five-1.0.0.crate", "")
    with tarfile.open(crate, "w:gz") as archive:
        archive.add(reckon.home / "five-1.0.0", "five-1.0.0")
    digest = hashlib.sha256(crate.read_bytes()).hexdigest()
    entry = {"name": "five", "vers": "1.0.0", "deps": [], "features": {}, "cksum": digest}
    reckon.write("index/fi/ve/five", json.dumps(entry) + "\n")
    reckon.write("index/config.json", {"dl": f"file://{crate}#{{crate}}"})
    commit = "git -c user.name=A -c user.email=a@b commit -qm One"
    run(project, f"cd ../index && git init -q && git add . && {commit}")
    reckon.write(
        ".cargo/config.toml",
        f'[source.crates-io]\nreplace-with = "mirror"\n[registries.mirror]\n'
        f'index = "file://{reckon.home}/index"\ntoken = "{TOKEN}"\n',
    )
    source = "pub fn add(a: i32, b: i32) -> i32 { a - b }\n"
    project.write(
        {
            "Cargo.toml": package.format("x")
            + '[lib]\ndoctest = false\n[dependencies]\nfive = "1"\n',
            "src/lib.rs": source + "#[test]\nfn adds() { assert_eq!(add(2, 3), five::FIVE); }\n",
        }
    )
    run(project, "cargo check -q")
    check = hiding(project, ".cargo/credentials.toml", ".cargo/config.toml") + "cargo test"
    result = mends(project, serve, "src/lib.rs", check)
    assert "Compiling five" in result["start_feedback"]
    assert "Compiling five" not in result["feedback"]


@needs("go")
def test_go_with_a_module_from_its_cache(project, serve):
    module = "module example.com/five\n"
    versions = project.reckon.write("proxy/example.com/five/@v/v1.0.0.mod", module).parent
    (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.com/five@v1.0.0/go.mod", module)
        archive.writestr("example.com/five@v1.0.0/five.go", "package five\nconst Five = 5\n")
    test = 'package x\nimport ("testing"; "example.com/five")\n'
    project.write(
        {
            "go.mod": "module x\ngo 1.19\nrequire example.com/five v1.0.0\n",
            "x.go": "package x\n\nfunc Add(a, b int) int { return a - b }\n",
            "x_test.go": test
            + "func TestAdd(t *testing.T) { if Add(2, 3) != five.Five { t.Fail() } }\n",
        }
    )
    proxy = f"file://{project.reckon.home}/proxy"
    run(project, "go mod tidy", GOPROXY=proxy, GOSUMDB="off", GOFLAGS="-modcacherw")
    check = hiding(project, ".netrc", "go/pkg/mod/cache/vcs/a/config") + "go test ./..."
    mends(project, serve, "x.go", check)


@needs("npm")
def test_npm(project, serve):
    test = "require('assert').equal(require('./calc')(2, 3), require('five'));\n"
    project.write(
        {
            "package.json": {"scripts": {"test": "node test.js"}},
            "node_modules/five/index.js": "module.exports = 5;\n",
            "calc.js": "module.exports = (a, b) => a - b;\n",
            "test.js": test,
        }
    )
    mends(project, serve, "calc.js", hiding(project, ".npmrc") + "npm test")


DEBIANS_ARTIFACTS = Path("/usr/share/maven-repo")
POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>x</groupId><artifactId>x</artifactId><version>1</version>
<properties><maven.compiler.release>11</maven.compiler.release></properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version>
</dependency></dependencies>
<build><plugins>{}</plugins></build></project>
"""


@needs("mvn", "javac")
def test_maven_with_its_local_repository(project, serve):
    plugins = ""
    for name in "resources", "compiler", "surefire":
        folder = DEBIANS_ARTIFACTS / f"org/apache/maven/plugins/maven-{name}-plugin"
        jars = list(folder.glob("*/*.jar"))
        if not jars:
            pytest.skip(f"Debian's {folder.name} is not installed")
        version = f"<version>{jars[0].parent.name}</version>"
        plugins += f"<plugin><artifactId>{folder.name}</artifactId>{version}</plugin>"
    shutil.copytree(DEBIANS_ARTIFACTS, project.reckon.home / "artifacts", symlinks=True)
    (project.reckon.home / "java").symlink_to("/usr/share/java")
    (project.reckon.home / "maven").symlink_to("/usr/share/maven")
    junit = "artifacts/junit/junit/4.x/_remote.repositories"
    project.reckon.write(junit, "junit-4.x.jar>mirror=\njunit-4.x.pom>mirror=\n")
    settings = (
        "<settings><localRepository>${user.home}/artifacts</localRepository><servers><server>"
    )
    project.reckon.write(
        ".m2/settings.xml", f"{settings}<password>{TOKEN}</password></server></servers></settings>"
    )
    name = "src/main/java/Calc.java"
    test = (
        'java.io.File.createTempFile("abc", ""); org.junit.Assert.assertEquals(5, Calc.add(2, 3));'
    )
    project.write(
        {
            "pom.xml": POM.format(plugins),
            ".mvn/jvm.config": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",  # starts sooner
            name: "class Calc {\n    static int add(int a, int b) { return a - b; }\n}\n",
            "src/test/java/CalcTest.java": "public class CalcTest { @org.junit.Test "
            f"public void adds() throws Exception {{ {test} }} }}\n",
        }
    )
    result = mends(project, serve, name, hiding(project, ".m2/settings.xml") + "mvn test")
    assert result["tests_run"] == 1 and "Picked up" not in result["feedback"]


@pytest.mark.parametrize(
    "act",
    [
        "open(f'/proc/{GUARD}/cmdline')",
        "os.open(f'/proc/{GUARD}/environ', os.O_RDONLY)",
        "assert libc.open(f'/proc/{GUARD}/environ'.encode(), 0) >= 0",
        "assert libc.open(f'/proc/self/../{GUARD}/environ'.encode(), 0) >= 0",
        "assert libc.open(b'/proc/self/mem', 0) >= 0",
        "assert libc.ptrace(16, GUARD, 0, 0) == 0",
        "os.setpgid(0, os.getpgid(GUARD))",
        "socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)",
    ],
)
def test_a_build_reaches_its_own_processes_and_no_other(project, serve, act):
    start = "import ctypes, os, socket\nlibc, GUARD = ctypes.CDLL(None), os.getppid()\n"
    start += "assert libc.open(b'/proc/self/maps', 0) >= 0\n"
    server = serve(lambda _: [fenced(f"{start}{act}\n{MENDED}"), fenced(start + MENDED)])
    result = project.improve(server, "-s", "best-of-n:n=2", check="exec python3 test.py")
    assert "Error" in result.thoughts()[0]["reason"] and result["answer_thought"] == 2
