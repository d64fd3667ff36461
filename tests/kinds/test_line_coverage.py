"""Coverage finds a wrong line that neither the test nor its output names."""

import shutil
import sys

import pytest

NO_MODEL = ("-s", "line-search:mutate=only,places=3")
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -x -q -p no:cacheprovider"


def needs(*programs):
    missing = [name for name in programs if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"{' and '.join(missing)} is not installed")


def branches(form):
    """Twenty lines that look alike, of which the one for 17 is wrong."""
    return "".join(form % (n, "-" if n == 17 else "+", n) for n in range(20))


def mend(project, serve, files, check, *words):
    for name in ("calc.py", "test.py"):
        (project.folder / name).unlink()
    before = project.write(files).state()
    result = project.improve(serve(""), *NO_MODEL, *words, files=(), check=check)
    assert project.state() == before
    return result


def best_lines(result):
    """A wrong line and its condition."""
    return {it["first"] for it in result["places"][:2]}


BRACED = branches("    if (kind == %d)\n        return size %s %d;\n")
C_TEST = "#include <assert.h>\nint pad(int, int);\nint main(void) { assert(pad(%d, 1) == %d); }\n"
C_FILES = {
    "pad.c": f"int pad(int kind, int size) {{\n{BRACED}    return 0;\n}}\n",
    "tests/one.c": C_TEST % (19, 20),
    "tests/two.c": C_TEST % (17, 18),
}
CMAKE = """cmake_minimum_required(VERSION 3.16)
project(pad C)
enable_testing()
add_library(pad SHARED pad.c)
foreach(name one two)
  add_executable(${name} tests/${name}.c)
  target_link_libraries(${name} pad)
  add_test(${name} ${name})
endforeach()
"""
MAKEFILE = "check: tests/one tests/two\n\ttests/one\n\ttests/two\ntests/one tests/two: pad.o\n"


@needs("gcov", "make")
def test_gcc_counts_the_lines_of_a_test_that_aborts(project, serve):
    result = mend(project, serve, C_FILES | {"Makefile": MAKEFILE}, "make check")
    assert best_lines(result) == {36, 37}
    assert "return size + 17;" in project.applied(result, "pad.c")


@pytest.mark.slow
@needs("gcov", "cmake")
def test_ctest_at_the_end_of_a_shell_line_runs_the_failing_test_alone(project, serve):
    check = "cmake -B build && cmake --build build && (cd build && ctest)"
    wrong = {"pad.c": C_FILES["pad.c"].replace("size - 17", "size + 16"), "CMakeLists.txt": CMAKE}
    result = mend(project, serve, C_FILES | wrong, check)
    assert (result["status"], best_lines(result)) == ("solved", {36, 37})
    refused = [it["reason"] for it in result["graph"] if it["status"] == "invalid"]
    assert refused and all("failed out of 1" in it for it in refused)


@needs("gcov", "make")
def test_nothing_is_instrumented_outside_the_sandbox(project, serve, tmp_path):
    check = f"make check; status=$?; find . -name '*.gcno' >>{tmp_path}/seen; exit $status"
    mend(project, serve, C_FILES | {"Makefile": MAKEFILE}, check, "--no-sandbox", "-s", "io")
    assert not (tmp_path / "seen").read_text()


@pytest.mark.slow
@needs("go")
def test_go_counts_the_lines_of_the_failing_test(project, serve):
    code = branches("\tif kind == %d {\n\t\treturn size %s %d\n\t}\n")
    test = "func Test%s(t *testing.T) { if Pad(%d, 1) != %d { t.Fail() } }\n"
    files = {
        "go.mod": "module example.test/pad\ngo 1.18\n",
        "pad.go": f"package pad\nfunc Pad(kind, size int) int {{\n{code}\treturn 0\n}}\n",
        "pad_test.go": 'package pad\nimport "testing"\n'
        + test % ("One", 19, 20)
        + test % ("Two", 17, 18),
    }
    result = mend(project, serve, files, "go test -v ./...")
    assert 55 in best_lines(result)
    assert "return size + 17" in project.applied(result, "pad.go")
    refused = [it["reason"] for it in result["graph"] if it["status"] == "invalid"]
    assert refused and not any("TestOne" in it for it in refused)


@needs("node")
def test_node_counts_the_lines_of_each_process(project, serve):
    test = 'require("assert").equal(require("../pad.js").pad(%d, 1), %d);\n'
    files = {
        "pad.js": f"function pad(kind, size) {{\n{BRACED}}}\nmodule.exports = {{ pad }};\n",
        "test/one.js": test % (19, 20),
        "test/two.js": test % (17, 18),
    }
    result = mend(project, serve, files, "node test/one.js && node test/two.js")
    assert best_lines(result) == {36, 37}
    assert "return size + 17;" in project.applied(result, "pad.js")


TESTS = "from pad import *\n" + "".join(
    f"def test_{n}():\n    assert pad({n}, 1) == {n + 1}\n" for n in range(20)
)


def test_lazy_set_up_is_not_blamed_on_the_failing_test(project, serve):
    set_up = "".join(f"        READY.append({n} + 1)\n" for n in range(5))
    body = branches("    if kind == %d:\n        return size %s %d\n")
    code = f"READY = []\ndef pad(kind, size):\n    if not READY:\n{set_up}{body}"
    result = mend(project, serve, {"pad.py": code, "test_pad.py": TESTS}, PYTEST)
    assert (result["status"], best_lines(result)) == ("solved", {43, 44})


def test_a_constant_in_another_file_is_suspected_with_the_line_that_uses_it(project, serve):
    constants = "".join(f"MARGIN_{n} = {18 if n == 17 else n}\n" for n in range(20))
    body = "".join(f"    if kind == {n}:\n        return size + MARGIN_{n}\n" for n in range(20))
    code = f"from margins import *\ndef pad(kind, size):\n{body}"
    files = {"pad.py": code, "margins.py": constants, "test_pad.py": TESTS}
    places = mend(project, serve, files, PYTEST, "-s", "line-search:mutate=only,places=4")["places"]
    assert [it["first"] for it in places if it["file"] == "margins.py"] == [18]
