"""Downloads that show progress, give up on a stalled server, and resume after a break."""

import http.client
import os
import urllib.error
import urllib.parse
import urllib.request
from http import HTTPStatus
from pathlib import Path

import platformdirs

from . import progress
from .errors import DownloadError, RefusedDownload
from .parallel import within_seconds

PATIENCE_SECONDS = 30
_BLOCK_BYTES = 1 << 16


def cache_folder() -> Path:
    """Where downloads are kept."""
    return Path(os.environ.get("SIGNCLF_CACHE") or platformdirs.user_cache_dir("keras_signclf"))


def download(url: str, path: Path, patience: float | None = None) -> None:
    """Fetches `url` to `path`, which appears only once it is complete.

    Args:
        url: What to fetch.
        path: Where to put it.
        patience: How many seconds of silence from the server end the download.

    Raises:
        RefusedDownload: If the server answers, but not with the file.
        DownloadError: If it cannot be reached, stalls or breaks off.
    """
    patience = patience or PATIENCE_SECONDS
    partial, host = path.with_name(path.name + ".part"), urllib.parse.urlsplit(url).hostname
    progress.note(f"Downloading {path.name} from {host}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        _resume(url, partial, patience)
        partial.replace(path)
    except urllib.error.HTTPError as error:
        partial.unlink(missing_ok=True)  # The server may have refused its range.
        raise RefusedDownload(f"Cannot download {path.name} from {host}: {error}.") from error
    except (OSError, http.client.HTTPException) as error:
        cause = error.reason if isinstance(error, urllib.error.URLError) else error
        if isinstance(cause, TimeoutError):
            cause = f"it sent nothing for {patience:g} s"
        raise DownloadError(f"Cannot download {path.name} from {host}: {cause}.") from error


def _resume(url: str, partial: Path, patience: float) -> None:
    start = partial.stat().st_size if partial.exists() else 0
    request = urllib.request.Request(url, headers={"Range": f"bytes={start}-"} if start else {})
    # The socket's timeout starts anew for each of a host's addresses, and skips the name lookup.
    response = within_seconds(patience, lambda: urllib.request.urlopen(request, timeout=patience))
    mode = "ab" if response.status == HTTPStatus.PARTIAL_CONTENT else "wb"
    with response, partial.open(mode) as file:
        with progress.bar(partial.stem, response.length) as advance:
            while block := response.read1(_BLOCK_BYTES):
                advance(file.write(block))
        if response.length:
            raise ConnectionError("the connection closed early")
