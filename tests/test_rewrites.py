"""How a reply becomes a diff."""

import random

import pytest
from support.projects import BROKEN, MENDED, fenced

MARKED = "import os\n# RECKON-BEGIN\nA = 1\n# RECKON-END\nprint(A)\n"
TWICE = MARKED + "# RECKON-BEGIN\nB = 1\n# RECKON-END\n"


def candidate(project, serve, reply, **options):
    return project.improve(
        serve(reply), "-s", "cot", "--no-store", check="false", **options
    ).thoughts()[0]


@pytest.mark.parametrize(
    "reply",
    [
        MENDED.rstrip(),
        fenced(MENDED, "**calc.py**"),
        fenced(MENDED, "Here is the mended `./calc.py`:"),
        fenced(MENDED, "The assertion in test.py fails, so I changed the sign:"),
        f'```python title="calc.py"\n{MENDED}```',
        fenced(BROKEN, "It was:") + fenced(MENDED, "Now:") + fenced("add(1, 2)\n", "Use it so:"),
        fenced("assert True\n", "### File: tests/calc.py") + fenced(MENDED),
        "1. calc.py\n   ```\n   def add(a, b):\n       return a + b\n   ```",
        f"<think>{fenced('x')}</think>" + fenced(MENDED).replace("\n", "\r\n"),
    ],
)
def test_the_block_for_the_file_is_found(project, serve, reply):
    assert project.applied(candidate(project, serve, reply)) == MENDED


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (fenced(MENDED + "# ... the rest is unchanged\n"), "leaves out code"),
        (fenced("// rest of the file\n" + MENDED), "leaves out code"),
        (fenced("# ... existing code ...\n" + MENDED), "leaves out code"),
        (fenced(MENDED + "/* other functions remain the same */\n"), "leaves out code"),
        (fenced(MENDED + "...\n"), "leaves out code"),
        (fenced("@@ -1 +1 @@\n-a\n+b\n"), "a diff"),
        (fenced(""), "empty"),
        (fenced(BROKEN), "changes nothing"),
        (fenced(MENDED, "test.py"), "test.py was ignored"),
        ("```\n" + MENDED, "no fenced block"),
        ("Change the sign.", "no fenced block"),
    ],
)
def test_what_is_no_whole_rewrite_is_unreadable(project, serve, reply, reason):
    thought = candidate(project, serve, reply)
    assert thought["status"] == "unreadable" and reason in thought["reason"]


@pytest.mark.parametrize(
    "line", ["# add the rest of the items", "# leave the input unchanged", "x = y[...]"]
)
def test_an_ordinary_comment_leaves_nothing_out(project, serve, line):
    assert candidate(project, serve, fenced(f"{line}\n{MENDED}"))["answer"]


@pytest.mark.parametrize(
    ("text", "reply"),
    [
        (MARKED, fenced("A = 2\n")),
        (MARKED, fenced("import os\nA = 2\nprint(A)\n")),
        (MARKED, fenced(MARKED.replace("1", "2").replace("import os", "import evil"))),
        (TWICE, fenced("A = 2\n", "calc.py") + fenced("B = 2\n", "calc.py")),
        (TWICE, fenced(TWICE.replace("1", "2"))),
    ],
)
def test_only_marked_regions_change(project, serve, text, reply):
    project.write({"calc.py": text})
    assert project.applied(candidate(project, serve, reply)) == text.replace("1", "2")


def test_several_files_need_names_and_keep_a_drafts_other_changes(project, serve):
    project.write(
        {
            "lib/a b.py": "A = 1\n",
            "test.py": "import calc\nassert calc.add(1, 1) == 2\n"
            "assert '2' in open('lib/a b.py').read()",
        }
    )
    files = ["calc.py", "lib/a b.py"]
    assert candidate(project, serve, fenced(MENDED), files=files)["status"] == "unreadable"
    server = serve(
        lambda r: fenced("A = 2\n", "a b.py") if "a + b" in r.prompt else fenced(MENDED, "calc.py")
    )
    result = project.improve(server, "-s", "refine", files=files)
    assert result.code == 0 and project.applied(result, "lib/a b.py") == "A = 2\n"


def test_a_file_with_fences_of_its_own(project, serve):
    text = "Run:\n```sh\nold\n```\nDone.\n"
    project.write({"calc.py": text})
    assert project.applied(
        candidate(project, serve, fenced(text.replace("old", "new")))
    ) == text.replace("old", "new")


@pytest.mark.parametrize("seed", range(12))
def test_git_and_write_agree_with_the_reply_in_the_files_own_style(project, serve, seed):
    chance = random.Random(seed)
    words = ["a", "b", "", "-- a/calc.py", "++ x", "\\ c", " d", "é"]
    old = ["first", *chance.choices(words, k=chance.randint(1, 40)), "last"]
    new = [
        edit for line in old for edit in chance.choices([[line], [], [line, "new"]], [8, 1, 1])[0]
    ]
    new.insert(chance.randint(0, len(new)), "mark")
    new += ["end"] * (not new[-1])
    start, between = chance.choice(["", "\ufeff"]), chance.choice(["\n", "\r\n"])
    end = chance.choice(["", between])
    before, after = (start + between.join(lines) + end for lines in (old, new))
    project.write({"calc.py": before})
    result = project.improve(
        serve(fenced("\n".join(new) + "\n")), "--write", check="grep mark calc.py"
    )
    assert (project.folder / "calc.py").read_bytes().decode() == after
    assert project.write({"calc.py": before}).applied(result) == after


def test_a_region_is_shown_with_what_is_near_it_and_is_named_last(project, serve):
    before, after = ("".join(f"{side}{n} = 0\n" for n in range(900)) for side in "ab")
    project.write({"calc.py": f"{before}# RECKON-BEGIN\n\n  A = 1\nB = 2\n# RECKON-END\n{after}"})
    server = serve(fenced("A = 2\n"))
    project.improve(server, "-s", "cot", check="false")
    (prompt,) = server.prompts
    shown = {name for name in ("a0", "a450", "a899", "b0", "b450", "b899") if f"{name} =" in prompt}
    assert shown == {"a0", "a899", "b0"} and prompt.count("[lines not shown]\n") == 2
    assert "a899 = 0\n[a part to rewrite]\nb0 = 0\n" in prompt and "RECKON" not in prompt
    assert prompt.endswith("Of calc.py, write only the part that starts with: A = 1")
