import dataclasses
import hashlib
import http.server
import io
import threading
import zipfile

import pytest
from huggingface_hub import constants

import keras_signclf as ksc
from keras_signclf.core import downloading
from keras_signclf.models.encoders.mediapipe import HAND
from keras_signclf.models.encoders.weights import Weights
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
        if self.path.startswith("/gone"):
            return self.send_error(404)
        if self.path.startswith("/silent"):
            return self.server.released.wait()
        self.server.starts.append(start := self.do_HEAD())
        self.wfile.write(self.server.content[start : self.server.cut_at])
        self.server.cut_at = None
        if self.path.startswith("/stalling"):
            self.server.released.wait()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNCLF_CACHE", str(tmp_path / "cache"))
    monkeypatch.delenv("SIGNCLF_WEIGHTS", raising=False)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.content, server.cut_at, server.starts = CONTENT, None, []
        server.released = threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


def test_a_download_resumes_and_is_cached(server, capsys):
    weights, server.cut_at = Weights("w.bin", DIGEST, (server.url,)), 200_000
    with pytest.raises(ksc.InputError, match=f"Get {server.url} .*SIGNCLF_WEIGHTS"):
        weights.path()
    assert weights.path().read_bytes() == weights.path().read_bytes() == CONTENT
    assert server.starts == [0, 200_000]
    assert "Downloading w.bin" in capsys.readouterr().err


def test_wrong_bytes_are_refused_and_fetched_again(server):
    weights, server.content = Weights("w.bin", DIGEST, (server.url,)), b"something else"
    with pytest.raises(ksc.InputError, match="SHA-256 differs"):
        weights.path()
    server.content = CONTENT
    assert weights.path().read_bytes() == CONTENT


def test_the_users_folder_comes_first_and_is_checked_too(server, tmp_path, monkeypatch):
    monkeypatch.setenv("SIGNCLF_WEIGHTS", str(tmp_path))
    (own := tmp_path / "w.bin").write_bytes(CONTENT)
    assert Weights("w.bin", DIGEST, (server.url,)).path() == own
    with pytest.raises(ksc.InputError, match="SHA-256 differs"):
        Weights("w.bin", "0" * 64, (server.url,)).path()
    assert (server.starts, own.read_bytes()) == ([], CONTENT)


@pytest.fixture
def hub(server, tmp_path, monkeypatch):
    """Weights on a Hugging Face that is served from a path of the local server."""

    def at(path=""):
        template = server.url + path + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        return Weights.on_hub("maker/model", REVISION, DIGEST)

    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.delenv("HF_HUB_DOWNLOAD_TIMEOUT", raising=False)
    return at


def test_the_hubs_own_cache_serves_unless_it_is_damaged(hub, server, tmp_path):
    cached = tmp_path / f"hub/models--maker--model/snapshots/{REVISION}/model.safetensors"
    cached.parent.mkdir(parents=True)
    cached.write_bytes(CONTENT)
    assert (hub().path(), server.starts) == (cached, [])
    cached.write_bytes(b"damaged")
    assert hub().path().read_bytes() == CONTENT


@pytest.mark.parametrize("path", ["/silent", "/stalling"])
def test_a_stalled_hub_is_given_up_with_its_cause(hub, server, path, monkeypatch, capsys):
    monkeypatch.setattr(downloading, "PATIENCE_SECONDS", 0.3)
    server.cut_at = 200_000
    with pytest.raises(ksc.InputError, match=r"from 127\.0\.0\.1: it sent nothing for 0\.3 s"):
        hub(path).path()
    assert "Downloading model.safetensors from 127.0.0.1" in capsys.readouterr().err


def test_a_name_lookup_that_hangs_is_given_up(hub, server, monkeypatch):
    monkeypatch.setattr(downloading, "PATIENCE_SECONDS", 0.3)
    monkeypatch.setattr("socket.getaddrinfo", lambda *_: server.released.wait() and [])
    with pytest.raises(ksc.InputError, match="it sent nothing"):
        hub().path()


def test_the_second_address_is_tried_when_the_first_is_gone(server):
    assert (
        Weights("w.bin", DIGEST, (f"{server.url}/gone", server.url)).path().read_bytes() == CONTENT
    )
    assert [url.partition("mediapipe-assets/")[2] for url in HAND.urls] == [
        "hand_landmark_full.tflite?generation=1661875760968579",
        "modules/hand_landmark/hand_landmark_full.tflite?generation=1782183530499255",
    ]


def test_sample_data_is_checked_cached_and_credited(server, sounds, monkeypatch, capsys):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        for path in sounds.glob("*/*"):
            files.write(path, f"set-abc/recordings/{path.relative_to(sounds)}")
        files.writestr("set-abc/recordings/overview.png", b"ESC-10 has a picture among its sounds.")
    server.content = archive.getvalue()
    wrong = dataclasses.replace(public.SETS["fsdd"], url=server.url)
    monkeypatch.setitem(public.SETS, "fsdd", wrong)
    with pytest.raises(ksc.InputError, match="differ from the published"):
        ksc.fetch("fsdd")
    public.SETS["fsdd"] = dataclasses.replace(wrong, digest=public.content_digest(sounds, "sound"))
    assert ksc.fetch("fsdd") == ksc.fetch("fsdd")
    assert len(list(ksc.fetch("fsdd").glob("*/*.wav"))) == 72
    assert len(server.starts) == 2
    assert "CC BY-SA" in capsys.readouterr().err
