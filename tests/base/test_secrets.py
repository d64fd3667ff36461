"""What is never shown to a model: ignored files, the values of .env files, and credentials."""

import contextlib
import json
import os
import random
import sqlite3
import subprocess

import pytest
from support.package import package
from support.projects import MENDED, fenced

KEY = "sk-test-4fQ9zLw2Xv7RbT1mKp8d"


def git(folder, *words):
    settings = ["-c", "user.name=a", "-c", "user.email=a@b", "-c", "protocol.file.allow=always"]
    return subprocess.run(
        ["git", *settings, *words],
        cwd=folder,
        env={"PATH": os.environ["PATH"]},
        check=True,
        capture_output=True,
        text=True,
    ).stdout


def write(reckon, files):
    for name, text in files.items():
        reckon.write(name, text)


def ask_about(reckon, serve, path, **options):
    """What the model was sent, and the outcome."""
    server = serve("Answer: Ann")
    fields = ["--field", "question=Who?", "--field", f"document=@{path}"]
    result = reckon("solve", "ask", *fields, "-s", "io", "--json", *server.flags, **options)
    return "\n".join(server.prompts), result


@pytest.mark.parametrize("kind", ["repository", "no repository", "no git", "another owner's"])
def test_a_folder_is_read_without_what_git_ignores(reckon, serve, kind):
    if kind == "another owner's" and os.geteuid():
        pytest.skip("only root can give a folder away")
    hidden = ["credentials.json", "deep/credentials.json", "out/a.txt", "deep/own.txt", "prod.env"]
    write(reckon, {f"top/docs/{name}": "WITHHELD" for name in hidden})
    write(reckon, {"top/docs/a.txt": "Ann signed.", "top/docs/deep/b.txt": "Bob did not."})
    write(reckon, {"top/.gitignore": "\ufeffcredentials.json\r\nout/\r\n"})
    write(reckon, {"top/docs/deep/.gitignore": "/own.txt"})
    (reckon.home / "top/docs/link.txt").symlink_to("out/a.txt")
    if kind != "no repository":
        git(reckon.home / "top", "init")
    if kind == "another owner's":
        subprocess.run(["chown", "-R", "65534", reckon.home / "top"], check=True)
    sent, result = ask_about(
        reckon, serve, "top/docs", env={"PATH": ""} if kind == "no git" else {}
    )
    assert result.code == 0 and "Ann signed." in sent and "Bob did not." in sent
    assert "WITHHELD" not in sent
    assert "as git ignores them: top/docs/credentials.json" in result.err


def test_a_submodule_and_a_worktree_have_their_own_rules(reckon, serve):
    write(reckon, {"part/.gitignore": "token.txt\n", "part/a.log": "in the part"})
    write(reckon, {"top/.gitignore": "*.log\n", "top/kept.log": "tracked"})
    for name in "part", "top":
        git(reckon.home / name, "init")
        git(reckon.home / name, "add", "--force", ".")
        git(reckon.home / name, "commit", "-m", "a")
    git(reckon.home / "top", "submodule", "add", "../part")
    git(reckon.home / "top", "worktree", "add", "other")
    write(
        reckon, {"top/.git/modules/part/info/exclude": "mine\n", "top/.git/info/exclude": "yours"}
    )
    hidden = ["part/token.txt", "part/mine", "b.log", "yours", "other/yours", "other/b.log"]
    write(reckon, {f"top/{name}": f"WITHHELD {name}" for name in hidden})
    write(reckon, {"top/part/new.log": "untracked"})
    sent, _ = ask_about(reckon, serve, "top")
    assert "WITHHELD" not in sent
    assert all(text in sent for text in ("in the part", "\ntracked", "untracked"))


def test_what_the_user_names_is_read_though_git_ignores_it(reckon, serve):
    write(reckon, {"top/.gitignore": "data/\n", "top/data/a.txt": "Ann signed."})
    write(reckon, {"top/data/.gitignore": "b.txt\n", "top/data/b.txt": "Bob did not."})
    git(reckon.home / "top", "init")
    sent, _ = ask_about(reckon, serve, "top/data")
    assert "Ann signed." in sent and "Bob" not in sent
    assert "Bob" in ask_about(reckon, serve, "top/data/b.txt")[0]


@pytest.mark.parametrize("seed", range(6))
def test_nothing_that_git_itself_ignores_is_read(reckon, serve, seed):
    chance = random.Random(seed)
    folders = ["", "a/", "b/", "a/b/", "a/b/c d/"]
    names = [folder + name for folder in folders for name in ("x.txt", "y.log", "é.txt")]
    rules = ["*.log", "x.txt", "/x.txt", "b/", "b/*", "**/b/y.log", "a/**", "c d", "?.txt", "[xé]*"]
    write(reckon, {f"top/{name}": f"<{name}>" for name in [*names, "always"]})
    for folder in folders[:3]:
        # libgit2 drops a "!" rule without a wildcard that only undoes a rule of another file.
        signs = {rule: ["", "", "!"] if "*" in rule or not folder else [""] for rule in rules}
        lines = [chance.choice(signs[rule]) + rule for rule in chance.sample(rules, 3)]
        reckon.write(f"top/{folder}.gitignore", "\n".join(lines))
    git(reckon.home / "top", "init")
    git(reckon.home / "top", "add", "--force", *chance.sample(names, 2))
    listed = git(reckon.home / "top", "ls-files", "-coz", "--exclude-standard").split("\0")
    sent, _ = ask_about(reckon, serve, "top")
    assert {name for name in names if f"<{name}>" in sent} == set(listed) & set(names)


def test_a_credential_is_blanked_in_a_folder_and_in_a_named_env_file(reckon, serve):
    write(reckon, {"top/.env": f"PAY_KEY={KEY}\nPIN=12345678\nPORT=8080\n"})
    write(reckon, {"top/app.log": f"sent {KEY} for 12345678"})
    assert f"sent {'*' * len(KEY)} for 12345678" in ask_about(reckon, serve, "top")[0]
    sent, _ = ask_about(reckon, serve, "top/.env")
    assert KEY not in sent and "PORT=8080" in sent


def ask_database(reckon, server, script, strategy="io"):
    with contextlib.closing(sqlite3.connect(reckon.home / "a.db")) as database:
        database.executescript(script)
    given = json.dumps({"question": "Which?", "database": "a.db"})
    return reckon.solve(server, "sql", given, strategy)


def test_columns_of_credentials_are_not_sampled(reckon, serve):
    named = "api_token passwordHash PWD AccessKey apikey client_secret2 otp pin refresh_tokens"
    hidden = [("users", column, "WITHHELD") for column in named.split()] + [
        ("api_keys", "key", "WITHHELD"),
        ("django_session", "session_key", "WITHHELD"),
        ("users", "a", "sk-WITHHELD0123456789abc"),
        ("users", "b", "postgres://ann:WITHHELD@db/shop"),
        ("users", "c", '{"token": "WITHHELD"}'),
        ("users", "d", "$2b$12$WITHHELDabcdefghijklmnop"),
        ("users", "e", "WITHHELDa8Bc3dE9fG2hJ5kL7mN1"),
        ("options", "option_value", "WITHHELD"),
    ]
    plain = "token_count password_changed_at secretary passenger author key pin_colour"
    shown = [("users", column, f"a {column}") for column in plain.split()] + [
        ("users", "id", "3f2b8c1e-9a4d-4e7b-8c2a-1d5e6f7a8b9c"),
        ("users", "site", "https://example.org:8080/a?b=c"),
        ("options", "option_name", "smtp_password"),
    ]
    script = ""
    for table in dict.fromkeys(cell[0] for cell in hidden):
        cells = [cell for cell in hidden + shown if cell[0] == table]
        selected = ", ".join(f"'{value}' AS \"{column}\"" for _, column, value in cells)
        script += f"CREATE TABLE {table} AS SELECT {selected};"
    server = serve("SELECT api_token FROM users")
    assert ask_database(reckon, server, script)["rows"] == [["WITHHELD"]]
    assert "WITHHELD" not in server.prompts[0] and "api_token" in server.prompts[0]
    assert [value for _, _, value in shown if f"e.g. '{value}'" not in server.prompts[0]] == []


def test_an_error_of_sqlite_quotes_no_cell(reckon, serve):
    server = serve("SELECT json_extract('{}', token) FROM users")
    ask_database(reckon, server, "CREATE TABLE users AS SELECT 'WITHHELD' AS token", "refine")
    assert "JSON path" in server.prompts[-1] and "WITHHELD" not in str(server.prompts)


def everything(reckon, server, result):
    """All that the model was sent, the user was shown and the store holds."""
    stored = b"".join(path.read_bytes() for path in reckon.store.parent.iterdir())
    return "\n".join([*server.prompts, result.out, result.err, stored.decode("latin-1")])


def failing_with(*lines):
    return "\n".join(["import sys, calc", "if calc.add(2, 3) == 5: sys.exit()", *lines, "exit(1)"])


def test_the_values_of_env_files_are_masked_however_they_are_written(project, reckon, serve):
    files = {
        ".env": f"\ufeffexport PAY_KEY={KEY} # live\r\nDB_PASSWORD = 'sword fish'\r\n"
        '# OLD_TOKEN=retired-99\r\nQUOTED_SECRET="pa\\"ss\\\\wörd1"\r\n'
        'SIGNING_KEY="first-line-1\r\nsecond-line-2"\r\nPIN=4821\r\nZONE=z9\r\n',
        "deep/down/.env.local": "DATABASE_URL=postgres://ann:p%40ssw0rd@db.internal/shop",
        "prod.env": "HOST=vault.internal".encode("utf-16"),
        ".gitignore": "credentials.json\n",
        "credentials.json": '{"client_secret": "shh-its-private", "type": "account"}',
    }
    values = [KEY, "sword fish", "retired-99", 'pa"ss\\wörd1', "first-line-1", "second-line-2"]
    values += ["4821 ", "p@ssw0rd", "vault.internal", "shh-its-private"]
    check = failing_with(
        "import json, urllib.parse",
        "values = open('values', encoding='utf-16').read().split('|')",
        "print(open('.env').read(), open('deep/down/.env.local').read(), *values)",
        "print(json.dumps(values), values, *map(urllib.parse.quote, values), file=sys.stderr)",
        "print(f'assert {values[0][:12]}...{values[0][-9:]}')",
    )
    project.write(files | {"test.py": check, "values": "|".join(values).encode("utf-16")})
    server = serve(fenced(MENDED))
    result = project.improve(server, "-s", "io")
    assert result["status"] == "solved" and "PAY_KEY=[hidden: PAY_KEY" in server.prompts[0]
    seen = everything(reckon, server, result)
    pieces = ["4fQ9", "T1mKp8d", "sword%20", "rd1", "=z9", "ssw0rd", "db.internal"]
    assert [text for text in values + pieces if text in seen] == []


def test_commonplace_values_leave_the_feedback_and_the_score_whole(project, serve):
    said = "Ran 1 test: calculator gave true on localhost 8080, in 0.1234 s"
    settings = (
        "DEBUG=true\nSECRET_KEY=test\nN=1\nPORT=8080\nHOST=localhost\nPIN=1234\nAPP=calculator"
    )
    check = f"import json, calc\nprint({said!r})\nprint(json.dumps({{'score': calc.VALUE}}))"
    project.write({".env": settings, "calc.py": "VALUE = 1234 # calculator\n", "test.py": check})
    server = serve(fenced("VALUE = 1235\n"))
    result = project.improve(server, "-s", "io")
    assert said in server.prompts[0] and "Its score is 1234," in server.prompts[0]
    assert result["score"] == 1235


@pytest.mark.parametrize("strategy", ["io", "refine"])
def test_a_credential_in_a_rewritten_file_is_masked_and_put_back(project, serve, strategy):
    other = "zq8Kd02LmNb7Xc4Vt5"
    project.write({".env": f"PAY_KEY={KEY}\nOTHER_KEY={other}\n"})
    project.write({"calc.py": f"KEY = '{KEY}'\ndef add(a, b):\n    return a - b\n"})
    rewrite = (
        "KEY = '[hidden: PAY_KEY]'  # [hidden: OTHER_KEY]\ndef add(a, b):\n    return a {} b\n"
    )
    wrong = ["*"] if strategy == "refine" else []
    server = serve(lambda request: fenced(rewrite.format(wrong.pop() if wrong else "+")))
    assert project.improve(server, "-s", strategy, "--write").code == 0
    assert KEY not in str(server.prompts) and "KEY = '[hidden: PAY_KEY]'" in server.prompts[-1]
    written = (project.folder / "calc.py").read_text()
    assert written == rewrite.format("+").replace("[hidden: PAY_KEY]", KEY)


@pytest.mark.parametrize("strategy", ["io", "line-search", "line-search:mutate=off"])
def test_a_credential_beside_the_change_is_in_the_diff_and_not_in_the_store(
    project, reckon, serve, strategy
):
    source = "def add(a, b):\n    key = '{}'\n    return a {} b\n"
    project.write({".env": f"PAY_KEY={KEY}\n", "calc.py": source.format(KEY, "-")})
    whole = fenced(source.format("[hidden: PAY_KEY]", "+"))
    server = serve(whole if strategy == "io" else "    return a + b\n")
    result = project.improve(server, "-s", strategy)
    assert result["status"] == "solved" and f"     key = '{KEY}'\n" in result["answer"]
    shown = reckon("show", "--format", "json")
    assert "[hidden: PAY_KEY]" in shown["answer"] and KEY not in everything(reckon, server, shown)


def test_a_tasks_own_check_shows_no_value_from_above_it_or_from_the_environment(reckon, serve):
    write(reckon, {".env": f"PAY_KEY={KEY}\nREGION=somewhere-east\n"})
    check = ["sh", "-c", "cat ../.env; echo $GITHUB_TOKEN $DATABASE_URL; cat ../.env >&2; exit 1"]
    task = reckon.write("tasks/t.yaml", {"description": "d", "check": check})
    environment = {"GITHUB_TOKEN": "my-own-token-1", "DATABASE_URL": "mysql://a:letmein@db/x"}
    server = serve("Answer: 1")
    result = reckon.solve(server, task, "Is somewhere-east up?", "refine", env=environment)
    seen = everything(reckon, server, result)
    assert [text for text in (KEY, "my-own-token-1", "letmein") if text in seen] == []
    assert "REGION=somewhere-east" in server.prompts[-1]  # the input has it


def test_a_function_that_checks_shows_no_value(reckon, serve, engine, monkeypatch):
    monkeypatch.chdir(reckon.write(".env", f"PAY_KEY={KEY}\nHOST=vault.internal\n").parent)
    server = serve("Answer: 1")

    def check(problem, answer):
        return package.Check(False, feedback=f"{KEY} was refused by vault.internal")

    result = engine(server).solve("ask", "q", "refine", check=check)
    assert result.feedback == "[hidden: PAY_KEY] was refused by [hidden: HOST]"
    assert result.feedback in server.prompts[-1]


def test_rules_that_crash_show_no_value(reckon, serve):
    write(reckon, {".env": f"PAY_KEY={KEY}\n"})
    task = reckon.write("t.yaml", {"description": "d", "rules": ["sh", "-c", "cat .env >&2"]})
    result = reckon.solve(serve("Answer: 1"), task, "q", "io")
    assert result.code == 3 and "PAY_KEY=[hidden: PAY_KEY]" in result.err


def test_a_credential_that_the_command_sets_is_masked(project, serve):
    project.write({"test.py": failing_with("import os", "print('sent', os.environ['PAY_KEY'])")})
    server = serve(fenced(MENDED))
    project.improve(server, "-s", "io", check="PAY_KEY=open-sesame python3 test.py")
    assert "sent [hidden: PAY_KEY]" in server.prompts[0]


def test_masking_does_not_hide_that_a_reduce_command_printed_too_much(reckon, serve):
    write(reckon, {".env": f"K={KEY}\n"})
    command = ["sh", "-c", "cat .env; yes | head -c 70000"]
    graph = [{"ask": "answer"}, {"reduce": command}]
    task = reckon.write("t.yaml", {"description": "d", "graphs": {"g": graph}})
    result = reckon.solve(serve("Answer: 1"), task, "q", "got")
    assert result.code == 3 and "more than the limit of 64 KiB" in result.err
