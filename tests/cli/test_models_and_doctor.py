"""`reckon models` and `reckon doctor`."""

import hashlib

import pytest
from support.server import Response, error, free_port, streamed
from support.tiny_model import random_model

CACHE = ".cache/reckon/models/owner/repo"


@pytest.fixture
def models(reckon, serve):
    """Each local service is at a server of the test's own, which has no models."""
    nothing = serve(error(404, "no such route"))
    names = ["OLLAMA_HOST", "VLLM_BASE_URL", "SGLANG_BASE_URL", "LLAMA_BASE_URL"]
    reckon.environment |= dict.fromkeys(names, nothing.url)
    return lambda *words, **env: reckon("models", *words, env=env)


def test_the_caches_the_config_and_local_servers_are_listed(reckon, serve, models):
    assert (models().out, models("--json").json) == ("", []) and "models pull" in models().err
    for name, size in {
        f"{CACHE}/m-Q4_K_M.gguf": 2000,
        f"{CACHE}/m-UD-Q4_K_M.gguf": 30,
        f"{CACHE}/q8/m-q8_0-00001-of-00002.gguf": 5,
        f"{CACHE}/q8/m-q8_0-00002-of-00002.gguf": 6,
        f"{CACHE}/mmproj-f16.gguf": 1,
        ".cache/huggingface/hub/models--a--b/snapshots/r1/plain.gguf": 7,
    }.items():
        reckon.write(name, b"x" * size)
    reckon.write(".cache/huggingface/hub/models--a--b/refs/main", "r1")
    reckon.write(".config/reckon/config.yaml", {"models": {"work": {"model": "openai/x"}}})
    ollama = serve(Response({"models": [{"name": "qwen\033[2J:4b", "size": 2_500_000_000}]}))
    llama = serve("unused")
    llama.about = lambda request: Response({"data": [{"id": "m", "meta": {"size": 9}}]})
    env = {"OLLAMA_HOST": ollama.origin, "LLAMA_BASE_URL": llama.url}
    assert {model["name"]: model["bytes"] for model in models("--json", **env).json} == {
        "hf/owner/repo:Q4_K_M": 2000,
        "hf/owner/repo:m-UD-Q4_K_M": 30,
        "hf/owner/repo:Q8_0": 11,
        "hf/a/b:plain": 7,
        "work": None,
        "ollama/qwen\033[2J:4b": 2_500_000_000,
        "llama-server/m": 9,
    }
    table = " ".join(models(**env, RECKON_MODEL="hf/owner/repo:Q4_K_M").out.split())
    assert "Q4_K_M 2.0 kB cache (the default)" in table and "\\x1b[2J:4b 2.5 GB ollama" in table

    assert "name one with :QUANT" in models("rm", "hf/owner/repo").err
    assert "other programs share" in models("rm", "hf/a/b:plain").err
    assert "ollama rm qwen" in models("rm", "ollama/qwen").err
    assert models("rm", "hf/owner/../..").code == models("rm", "hf/owner/repo:Q2_K").code == 2
    assert "did you mean 'pull'" in models("pul").err
    for quant in "q8_0", "m-UD-Q4_K_M":
        assert models("rm", f"hf/owner/repo:{quant}").code == 0
    left = {path.name for path in (reckon.home / ".cache").rglob("*.gguf")}
    assert left == {"m-Q4_K_M.gguf", "mmproj-f16.gguf", "plain.gguf"}


def test_a_model_is_pulled_once_and_can_be_removed(reckon, serve, models):
    data = b"weights"
    entry = {"path": "m-Q8_0.gguf", "size": 7, "lfs": {"oid": hashlib.sha256(data).hexdigest()}}
    hub = serve(lambda request: Response([entry] if "/api/" in request.path else data))
    env = {"HF_ENDPOINT": hub.origin, "RECKON_MODEL": "hf/owner/repo"}
    assert "models pull hf/owner/repo" in reckon("doctor", env=env).out and not hub.requests
    path = reckon.home / CACHE / "m-Q8_0.gguf"
    for words in [], ["hf/owner/repo"]:
        assert models("pull", *words, **env).out == f"{path}\n"
    assert path.read_bytes() == data and len(hub.requests) == 2
    assert "frees 7 bytes" in models("rm", "hf/owner/repo").err.replace("\xa0", " ")
    assert models("pull", **env).code == 0 and path.exists()


def checks(done):
    return {check["name"]: check for check in done["checks"]}


def test_doctor_times_the_model_and_stores_no_run(reckon):
    model = reckon.write("tiny.gguf", random_model())
    done = reckon("doctor", "--json", "-m", model, "--threads", 1)
    assert done.code == 0 and done["ok"] and done["speed"]["load_seconds"] > 0
    assert {checks(done)[name]["status"] for name in ("config", "store", "model")} == {"ok"}
    assert reckon("runs", "--json").json == []


def test_doctor_names_each_problem_with_its_remedy(reckon, serve):
    server = serve(lambda request: streamed(["word "] * 20))
    lacking = {"PATH": "/nowhere", "RECKON_Z3": "/nowhere", "RECKON_LIBPQ": "/nowhere"}
    done = reckon("doctor", "--json", *server.flags, env=lacking)
    assert done.code == 0 and checks(done)["model"]["status"] == "ok"
    for name, package in {"ctags": "universal-ctags", "z3": "libz3-4", "libpq": "libpq5"}.items():
        assert checks(done)[name]["status"] == "warning" and package in checks(done)[name]["remedy"]

    reckon.write("store.db", "no database, " * 100)
    closed = f"http://127.0.0.1:{free_port()}/v1"
    done = reckon("doctor", "--json", "--store", "store.db", "--base-url", closed)
    problems = [check for check in done["checks"] if check["status"] == "problem"]
    assert done.code == 1 and [check["name"] for check in problems] == ["store", "model"]
    assert all(check["remedy"] for check in problems)

    reckon.write("bad.yaml", "defaults: {modle: x}")
    done = reckon("doctor", "--config", "bad.yaml")
    assert done.code == 1 and "bad.yaml:1" in done.out and "--config none" in done.out
