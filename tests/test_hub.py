"""hf/OWNER/REPO[:QUANT], against a hub on loopback."""

import hashlib
import random

import pytest
from support.server import Response

pytestmark = pytest.mark.model
JUNK = random.Random(0).randbytes(300000)
FILES = {"m-q8_0.gguf": JUNK[:1000], "m-Q4_K_M.gguf": JUNK, "README.md": b"hello"}


def hub(files, send=None):
    def script(request):
        if request.path.startswith("/api/models/owner/repo/tree/main"):
            return Response(
                [
                    {
                        "path": name,
                        "size": len(data),
                        "lfs": {"oid": hashlib.sha256(data).hexdigest()},
                    }
                    for name, data in files.items()
                ]
            )
        name = request.path.removeprefix("/owner/repo/resolve/main/")
        if name not in files:
            return Response("", 404)
        return (send or ranged)(request, files[name])

    return script


def ranged(request, data, most=None):
    start = int((request.headers["range"] or "bytes=0-")[6:-1])
    headers = {"content-length": len(data) - start}
    if start:
        headers["content-range"] = f"bytes {start}-{len(data) - 1}/{len(data)}"
    return Response(iter([data[start:][:most]]), 206 if start else 200, headers)


def fetch(reckon, server, name="hf/owner/repo", **env):
    words = ["solve", "ask", "Hello", "-m", name, "--max-tokens", 2]
    return reckon(*words, env={"HF_ENDPOINT": server.origin, **env})


def cached(reckon):
    folder = reckon.home / ".cache/reckon/models/owner/repo"
    return {path.name: path.read_bytes() for path in folder.glob("*.gguf")}


def test_a_real_model_is_downloaded_once_and_run(reckon, serve, small_model):
    server = serve(hub({"small-q8_0.gguf": small_model.read_bytes()}))
    first = fetch(reckon, server)
    assert "downloading small-q8_0.gguf" in first.err and "1 call" in first.err
    server.requests.clear()
    assert "1 from the store" in fetch(reckon, server).err
    assert server.requests == []


def test_the_quant_picks_the_file(reckon, serve):
    server = serve(hub(FILES))
    fetch(reckon, server)
    assert list(cached(reckon)) == ["m-Q4_K_M.gguf"]
    fetch(reckon, server, "hf/owner/repo:Q8_0")
    assert cached(reckon)["m-q8_0.gguf"] == FILES["m-q8_0.gguf"]
    missing = fetch(reckon, server, "hf/owner/repo:Q2_K")
    assert missing.code == 3 and "m-q8_0.gguf, m-Q4_K_M.gguf" in missing.err
    assert "HF_TOKEN" in fetch(reckon, server, "hf/owner/other").err


def test_all_shards_are_fetched_and_no_path_leaves_the_cache(reckon, serve):
    shards = {f"m-q4_k_m-0000{i}-of-00002.gguf": JUNK[:i] for i in (1, 2)}
    fetch(reckon, serve(hub({"../evil-q4_k_m.gguf": JUNK} | shards)))
    assert cached(reckon) == shards
    assert not list(reckon.home.rglob("evil*"))


def test_a_broken_download_goes_on_where_it_stopped(reckon, serve):
    def fails_after_a_third(request, data):
        return Response("", 503) if request.headers["range"] else ranged(request, data, 100000)

    assert fetch(reckon, serve(hub(FILES, fails_after_a_third))).code == 3
    assert cached(reckon) == {}
    server = serve(hub(FILES, lambda request, data: ranged(request, data, 100000)))
    fetch(reckon, server)
    assert [r.headers["range"] for r in server.requests[1:]] == ["bytes=100000-", "bytes=200000-"]
    assert cached(reckon) == {"m-Q4_K_M.gguf": JUNK}


def test_a_damaged_download_is_not_kept(reckon, serve):
    result = fetch(reckon, serve(hub(FILES, lambda request, data: Response(data[::-1]))))
    assert result.code == 3 and "damaged" in result.err
    assert cached(reckon) == {}


def test_the_token_goes_to_the_hub_and_not_where_it_redirects(reckon, serve):
    storage = serve(Response(JUNK))
    server = serve(hub(FILES, lambda *_: Response("", 302, {"location": storage.origin + "/f"})))
    fetch(reckon, server, HF_TOKEN="hf_secret")
    assert {r.headers["authorization"] for r in server.requests} == {"Bearer hf_secret"}
    assert [r.headers["authorization"] for r in storage.requests] == [None]
    assert cached(reckon) == {"m-Q4_K_M.gguf": JUNK}
