"""Downloads that show progress and carry on where an interrupted one stopped."""

import hashlib
import http.client
import os
import urllib.error
import urllib.request
from http import HTTPStatus
from pathlib import Path

import platformdirs

from . import progress
from .errors import DownloadError


def cache_folder() -> Path:
    return Path(os.environ.get("SIGNCLF_CACHE") or platformdirs.user_cache_dir("keras_signclf"))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def download(url: str, path: Path) -> None:
    """Fetches `url` to `path`, which appears only once it is complete."""
    partial = path.with_name(path.name + ".part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _continue_download(url, partial, f"Downloading {path.name}")
        partial.replace(path)
    except (OSError, http.client.HTTPException) as error:
        if isinstance(error, urllib.error.HTTPError):
            partial.unlink(missing_ok=True)  # The server may have refused its range.
        raise DownloadError(f"Cannot download {url}: {error}.") from error


def _continue_download(url: str, partial: Path, title: str) -> None:
    start = partial.stat().st_size if partial.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={start}-"} if start else {})
    with urllib.request.urlopen(request, timeout=30) as response:
        mode = "ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb"
        with partial.open(mode) as file, progress.bar(title, response.length) as advance:
            while block := response.read(1 << 16):
                advance(file.write(block))
        if response.length:
            raise ConnectionError("the connection closed early")
