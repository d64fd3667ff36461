"""`line-search`, and how `improve` finds the place of a failure."""

import sys

import pytest
from support import tiny_model
from support.projects import BROKEN, MENDED, fenced
from support.server import error

PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {sys.executable} -m pytest -x -q -p no:cacheprovider"
FILLER = "".join(f"def spare_{i}(x):\n    y = x * {i}\n    return y + 1\n\n\n" for i in range(150))
PRICES = """def discount(total):
    if total > 100:
        return total // 10
    return 0


def price(items):
    total = sum(items)
    if not items:
        return None
    total = total + discount(total)
    return total
"""
SHOP = {
    "shop/__init__.py": "",
    "shop/spare.py": FILLER,
    "shop/prices.py": FILLER + PRICES.replace("total + d", "total - d").replace("// 10", "// 11"),
    "conftest.py": "",
    "tests/test_prices.py": "from shop.prices import price\n\n"
    "def test_small():\n    assert price([1, 2]) == 3\n\n"
    "def test_large():\n    assert price([100, 120]) == 198\n\n"
    "def test_none():\n    assert price([]) is None\n",
}
WRONG_LINE = {"file": "shop/prices.py", "first": 753, "last": 753}


def mend(project, server, *words, files=(), **options):
    return project.improve(server, *words, files=files, strategy=None, **options)


def lines(replies):
    """Answers about a line that is a key, and repeats any other."""

    def script(request):
        line = request.prompt.rpartition("Wrong line: ")[2].strip()
        return replies.get(line, f"Right line: {line}")

    return script


def thoughts(result, status):
    return [it for it in result["graph"] if it["status"] == status]


def test_a_package_is_mended_from_its_failing_test_alone_and_the_run_replays(project, serve):
    server = serve(lines({"return total // 11": "Right line: return total // 10"}))
    before = project.write(SHOP).state()
    result = mend(project, server, check=f"{PYTEST} tests")
    assert (result["status"], result["places"][0]) == ("solved", WRONG_LINE)
    assert result["strategy"] == "line-search:places=12,n=3,mutate=on"
    assert "assert price([100, 120]) == 198" in server.prompts[0]
    assert "spare" not in "".join(server.prompts) and project.state() == before
    assert len(thoughts(result, "merged")) == 2
    calls = len(server.requests)
    again = mend(project, server, "--replay", check=f"{PYTEST} tests")
    assert (again["answer"], len(server.requests)) == (result["answer"], calls)
    assert project.applied(result, "shop/prices.py").endswith(
        "return total // 10" + PRICES.split("// 10")[1].replace("+ d", "- d")
    )


def test_only_the_failing_test_runs_for_a_candidate_that_fails_it(project, serve):
    server = serve(lines({"return total // 11": ["return total // 7", "return total // 10", ""]}))
    result = mend(project.write(SHOP), server, check=f"PYTHONPATH=. {PYTEST} tests")
    [failed] = thoughts(result, "invalid")
    assert "1 failed in" in failed["reason"] and result["tests_run"] == 3


def test_unittest_gives_coverage_too(project, serve):
    case = "import unittest\nfrom shop.prices import price\nclass T(unittest.TestCase):\n"
    case += "    def test_a(self):\n        self.assertEqual(price([100, 120]), 198)\n"
    case += "    def test_b(self):\n        self.assertEqual(price([1]), 1)\n"
    project.write(SHOP | {"test.py": case})
    words = ("-s", "line-search:mutate=only")
    result = mend(project, serve(""), *words, check="python3 -m unittest -f test")
    assert (result["status"], result["places"][0]) == ("solved", WRONG_LINE)


BILL = """class Bill:
    def net(self):
        return 100 * 2

    def tax(self):
        return self.net()

    def total(self):
        return self.net() - self.tax() + 5
"""


def test_an_instruction_leads_to_its_function_and_a_failure_says_how_to_narrow(project, serve):
    project.write({"calc.py": BILL, "test.py": "import calc\nassert calc.Bill().total() == 0.5\n"})
    server = serve("")
    words = ["--dir", project.folder, "--check", "python3 test.py", "--json", *server.flags]
    result = project.reckon("improve", "Tax is too high.", *words, "-s", "line-search:mutate=only")
    assert result["places"][0]["first"] == 6 and "FILE:FUNCTION" in result["notes"][-1]
    failed = thoughts(mend(project, server, "-s", "line-search:mutate=only"), "invalid")
    assert "return self.tax() - self.net() + 5" in [it["text"] for it in failed]
    returns = [it for it in failed if it["text"].startswith("return")]
    assert not [it for it in returns if "SyntaxError" in it["reason"]]
    assert failed[0]["reason"].startswith("AssertionError")


C_LIBRARY = {
    "src/list.c": "static int larger(int a, int b) {\n    return a < b ? a : b;\n}\n\n"
    "int smallest(const int *xs) {\n    return xs[0] + 1;\n}\n\n"
    "int largest(const int *xs, int n) {\n    int best = xs[0];\n"
    "    for (int i = 1; i < n; i++)\n        best = larger(best, xs[i]);\n    return best;\n}\n",
    "driver.c": "int largest(const int *, int);\n"
    "int main(void) {\n    return largest((int[]){1, 9, 4}, 3) != 9;\n}\n",
    "Makefile": "check: driver\n\t./driver\ndriver: driver.o src/list.o\n",
}


def test_a_c_library_is_mended_with_no_model_and_its_test_program_stays(project, serve):
    server = serve("")
    for name in ("calc.py", "test.py"):
        (project.folder / name).unlink()
    words = ("-s", "line-search:mutate=only")
    result = mend(project.write(C_LIBRARY), server, *words, check="make check")
    assert "return a > b ? a : b;" in project.applied(result, "src/list.c")
    assert {it["file"] for it in result["places"]} == {"src/list.c"} and not server.requests
    assert 6 not in [it["first"] for it in result["places"][:5]]


def test_a_change_that_passes_more_is_built_on(project, serve):
    code = BROKEN + "\n\ndef double(a):\n    return a * 3\n"
    test = "from calc import *\nassert add(2, 3) == 5\nassert double(7) == 14\n"
    server = serve(lines({"return a - b": "return a + b", "return a * 3": "`return a * 2`"}))
    project.write({"calc.py": code, "test.py": test})
    result = mend(project, server, "-s", "line-search:mutate=off")
    assert project.applied(result) == MENDED + "\n\ndef double(a):\n    return a * 2\n"


@pytest.mark.parametrize(
    ("reply", "body"),
    [
        ("Right line: c = a + b\n    return c", "    c = a + b\n    return c\n"),
        ("Right line: c = a + b\nreturn c\n\nThis adds.", "    c = a + b\n    return c\n"),
        ("Sure.\n```python\n    return b + a\n```", "    return b + a\n"),
        (fenced("def add(a, b):\n    c = a\n    return c + b\n"), "    c = a\n    return c + b\n"),
        (["return sum([a, b])", "return a + b", "return a + b + 0"], "    return a + b\n"),
    ],
)
def test_replies_are_put_in_place_and_the_smallest_wins(project, serve, reply, body):
    project.write({"calc.py": BROKEN.replace("\n", "\r\n")})
    result = mend(project, serve(lines({"return a - b": reply})), "-s", "line-search:mutate=off")
    assert project.applied(result) == f"def add(a, b):\n{body}".replace("\n", "\r\n")


@pytest.mark.parametrize(
    "reply",
    [
        "return 5",
        "return 5 if a == 2 else a - b",
        "if (a, b) == (2, 3):\n        return 5\n    return a - b",
        fenced("def add(a, b):\n    if a == 2 and b == 3:\n        return 5\n    return a - b\n"),
    ],
)
def test_a_way_round_the_test_does_not_win(project, serve, reply):
    result = mend(project, serve(reply), "-s", "line-search:mutate=off")
    assert result["answer"] is None and thoughts(result, "pruned")


def test_it_widens_to_the_function_when_lines_fail(project, serve):
    mended = "def discount(total):\n    tenth = total // 10\n    return tenth * (total > 100)\n"
    test = "from shop.prices import *\nassert discount(220) == 22\n"
    server = serve(lambda it: "" if "Wrong line" in it.prompt else fenced(mended))
    result = mend(project.write(SHOP | {"test.py": test}), server, "-s", "line-search:mutate=off")
    text = project.applied(result, "shop/prices.py")
    assert text.startswith(FILLER + mended + "\n\ndef price") and "RECKON" not in text
    assert len(server.prompts[-1]) < 4000


def test_an_endless_candidate_does_not_take_the_whole_time_limit(project, serve):
    replies = ["while a: b += 1", "return a + b", "return a + b"]
    result = mend(project, serve(lines({"return a - b": replies})), "--check-timeout", "9000")
    assert project.applied(result) == MENDED


def test_tests_and_the_checks_own_files_never_change_unnamed(project, serve):
    own = ["conftest.py", "setup.py", "tests/helper.py", "calc_test.py", "verify.py", "other.py"]
    files = dict.fromkeys(own, "X = 1\n") | {"calc.py": "Y = 1\n", "built.py": "X = 1\n"}
    project.write(files | {"go.sh": "python3 other.py; exit 1\n", ".gitignore": "built.py\n"})
    result = mend(project, serve(""), "-s", "io", check="python3 verify.py; sh go.sh")
    assert result["places"] == [{"file": "calc.py", "first": 1, "last": 1}]
    named = mend(project, serve(""), "-s", "io", files=("tests", "setup.py"))
    assert {it["file"] for it in named["places"]} == {"tests/helper.py", "setup.py"}


CLASSES = "\n\n".join(f"class {it}:\n    def f(self):\n        return 1\n" for it in "AB")


@pytest.mark.parametrize("path", ["calc.py:B.f", "calc.py:7-8"])
@pytest.mark.parametrize("strategy", ["io", "refine", "line-search:mutate=only"])
def test_only_the_named_part_changes(project, serve, path, strategy):
    test = "from calc import *\nassert A().f() + B().f() == 3\n"
    server = serve(fenced("def f(self):\n    return 2\n"))
    project.write({"calc.py": CLASSES, "test.py": test})
    result = project.improve(server, "-s", strategy, files=(path,))
    assert project.applied(result) == CLASSES[:-2] + "2\n"


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("calc.py:ad", "calc.py defines no 'ad'; did you mean 'add'?"),
        ("calc.py:2-9", "calc.py has no lines 2-9; its lines are 1-2"),
        ("gone.py:add", "cannot read gone.py"),
        ("no/new.py", "cannot read no/new.py"),
        ("docs", "has no source file"),
    ],
)
def test_a_path_that_names_nothing_is_refused(project, serve, path, message):
    result = project.write({"docs/a.txt": "a"}).improve(serve(""), files=(path,))
    assert result.code == 2 and message in result.err


def test_a_new_file_is_written_and_a_shown_one_is_only_read(project, serve):
    server = serve(fenced("from calc import add\nN = add(9, 2)\n"))
    project.write({"test.py": "import fresh\nassert fresh.N == 7\n"})
    result = mend(project, server, "--show", "calc.py", files=("fresh.py",))
    assert BROKEN in server.prompts[0] and "N = add" in project.applied(result, "fresh.py")
    (project.folder / "fresh.py").unlink()
    assert mend(project, server, "--write", files=("fresh.py",)).code == 0
    assert (project.folder / "fresh.py").read_text().endswith("N = add(9, 2)\n")


@pytest.mark.parametrize("words", [("--context", "4096"), ()])
def test_a_file_that_is_too_long_is_rewritten_by_the_part_that_matters(project, serve, words):
    too_long = error(400, "maximum context length is 4096 tokens", code="context_length_exceeded")
    server = serve(lambda it: too_long if len(it.prompt) > 5000 else fenced(MENDED))
    result = project.write({"calc.py": FILLER + BROKEN}).improve(server, "-s", "io", *words)
    assert project.applied(result) == FILLER + MENDED
    assert result["places"] == [{"file": "calc.py", "first": 751, "last": 752}]


def test_a_score_keeps_the_whole_rewrite(project, serve):
    result = mend(project.scored(), serve(fenced("VALUE = 9\n")))
    assert result["strategy"].startswith("best-of-n") and result["score"] == 9


@pytest.mark.model
@pytest.mark.parametrize("kind", [tiny_model.transformer, tiny_model.hybrid])
def test_an_in_process_model_is_surprised_and_writes_on(project, kind):
    model = project.reckon.home / "tiny.gguf"
    model.write_bytes(tiny_model.random_model(kind))
    words = ["improve", "Mend it.", "--dir", project.folder, "--check", "python3 test.py"]
    words += ["-m", model, "--threads", "1", "--graph", "-s", "line-search:n=1,places=1"]
    result = project.reckon(*words)
    assert (
        result["usage"]["calls"] > 2
        and project.reckon(*words, "--replay")["answer"] == result["answer"]
    )
    assert project.applied(result) == MENDED


LOOKALIKES = """class Row:
    def cell_before(self, at):
        return at - 1

    def cell_beside(self, at):
        return at + 1

    def step(self, sizes, at):
        width = sizes["left_width"]
        return %s
"""


@pytest.mark.parametrize(
    ("wrong", "right"),
    [
        ("self.cell_before(at)", "self.cell_beside(at)"),
        ('sizes["right_width"]', 'sizes["left_width"]'),
        ("sizes[at] + at - 7", "width + at - 7"),
        ("8 if at in sizes else 0", "8 if at not in sizes else 0"),
    ],
)
def test_small_changes_draw_on_the_code_around(project, serve, wrong, right):
    test = "from calc import *\nassert Row().step({'left_width': 8, 'right_width': 3}, 7) == 8\n"
    project.write({"calc.py": LOOKALIKES % wrong, "test.py": test})
    result = mend(project, serve(""), "-s", "line-search:mutate=only", files=("calc.py:10-10",))
    assert project.applied(result) == LOOKALIKES % right
