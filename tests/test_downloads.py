import dataclasses
import hashlib
import http.server
import io
import threading
import zipfile

import pytest
from making import python

import keras_signclf as ksc
from keras_signclf.models.weights import Weights
from keras_signclf.sources import public

CONTENT = bytes(range(256)) * 2000
DIGEST, REVISION = hashlib.sha256(CONTENT).hexdigest(), "a" * 40


class Handler(http.server.BaseHTTPRequestHandler):
    def do_HEAD(self):
        start = int(self.headers.get("Range", "bytes=0-")[6:].partition("-")[0])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(self.server.content) - start)
        self.send_header("ETag", f'"{DIGEST}"')
        self.send_header("X-Repo-Commit", REVISION)
        self.end_headers()
        return start

    def do_GET(self):
        self.server.starts.append(start := self.do_HEAD())
        self.wfile.write(self.server.content[start : self.server.cut_at])
        self.server.cut_at = None

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNCLF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SIGNCLF_WEIGHTS", raising=False)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.cut_at, server.starts = CONTENT, None, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_download_resumes_and_is_cached(server, capsys):
    weights, server.cut_at = Weights("w.bin", DIGEST, server.url), 200_000
    with pytest.raises(ksc.InputError, match=f"Get {server.url} .*SIGNCLF_WEIGHTS"):
        weights.path()
    assert weights.path().read_bytes() == weights.path().read_bytes() == CONTENT
    assert server.starts == [0, 200_000]
    assert "Downloading w.bin" in capsys.readouterr().err


def test_wrong_bytes_are_refused_and_fetched_again(server):
    weights, server.content = Weights("w.bin", DIGEST, server.url), b"something else"
    with pytest.raises(ksc.InputError, match="SHA-256 differs"):
        weights.path()
    server.content = CONTENT
    assert weights.path().read_bytes() == CONTENT


def test_the_users_folder_comes_first_and_is_checked_too(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNCLF_WEIGHTS", str(tmp_path))
    (own := tmp_path / "w.bin").write_bytes(CONTENT)
    assert Weights("w.bin", DIGEST, server.url).path() == own
    with pytest.raises(ksc.InputError, match="SHA-256 differs"):
        Weights("w.bin", "0" * 64, server.url).path()
    assert (server.starts, own.read_bytes()) == ([], CONTENT)


def test_a_hub_download_survives_an_interruption_and_a_damaged_cache(server, tmp_path):
    server.cut_at = 200_000
    code = f"""
import contextlib
from keras_signclf.models.weights import DownloadError, Weights
weights = Weights("w", "{DIGEST}", "", ("maker/model", "{REVISION}"))
with contextlib.suppress(DownloadError):
    weights.path()
weights.path().resolve().chmod(0o600)
weights.path().write_bytes(b"damaged")
print(weights.path().stat().st_size)
"""
    env = {"HF_ENDPOINT": server.url, "HF_HOME": str(tmp_path), "HF_HUB_DISABLE_XET": "1"}
    assert int(python("-c", code, env=env).stdout) == len(CONTENT)
    assert len(server.starts) == 3


def test_sample_data_is_checked_cached_and_credited(server, sounds, monkeypatch, capsys):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        for path in sounds.glob("*/*"):
            files.write(path, f"set-abc/recordings/{path.relative_to(sounds)}")
    server.content = archive.getvalue()
    wrong = dataclasses.replace(public.SETS["fsdd"], url=server.url)
    monkeypatch.setitem(public.SETS, "fsdd", wrong)
    with pytest.raises(ksc.InputError, match="differ from the published"):
        ksc.fetch("fsdd")
    public.SETS["fsdd"] = dataclasses.replace(wrong, digest=public.content_digest(sounds))
    assert ksc.fetch("fsdd") == ksc.fetch("fsdd")
    assert len(list(ksc.fetch("fsdd").glob("*/*.wav"))) == 72
    assert len(server.starts) == 2
    assert "CC BY-SA" in capsys.readouterr().err
