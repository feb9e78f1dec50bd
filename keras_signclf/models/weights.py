"""Where pretrained weights come from. `docs/models.md` credits their makers."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..core.downloading import cache_folder, download, sha256
from ..core.errors import DownloadError, InputError


@dataclass(frozen=True)
class Weights:
    """One published file. `hub` is its repository and revision, if it is on Hugging Face."""

    name: str
    digest: str
    url: str
    hub: tuple[str, str] | None = None

    def path(self) -> Path:
        """The checked file: from the folder in `SIGNCLF_WEIGHTS`, the cache, or a download."""
        folder = os.environ.get("SIGNCLF_WEIGHTS")
        own = Path(folder or cache_folder(), self.name)
        try:
            if folder and own.exists():
                return self._checked(own)
            return self._from_hub(*self.hub) if self.hub else self._from_url()
        except DownloadError as error:
            place = own if folder else f"{self.name} in a folder that SIGNCLF_WEIGHTS names"
            raise DownloadError(f"{error} Get {self.url} and save it as {place}.") from error

    def _from_url(self) -> Path:
        cached = cache_folder() / self.name
        if not cached.exists() or sha256(cached) != self.digest:
            download(self.url, cached)
        return self._checked(cached)

    def _from_hub(self, repository: str, revision: str) -> Path:
        from huggingface_hub import hf_hub_download

        def fetch(again: bool) -> Path:
            file = "model.safetensors"
            return Path(hf_hub_download(repository, file, revision=revision, force_download=again))

        try:
            path = fetch(again=False)
            return path if sha256(path) == self.digest else self._checked(fetch(again=True))
        except DownloadError:
            raise
        except Exception as error:  # The hub's errors share no base class with its HTTP client's.
            raise DownloadError(f"Cannot download {self.name}: {type(error).__name__}.") from error

    def _checked(self, path: Path) -> Path:
        if sha256(path) != self.digest:
            raise DownloadError(f"{path} is not the published file: its SHA-256 differs.")
        return path


def wants_pretrained(weights: str | None) -> bool:
    if weights not in ("pretrained", None):
        raise InputError(f'Expected `weights` to be "pretrained" or None, got {weights!r}.')
    return weights is not None


def _on_hub(repository: str, revision: str, digest: str) -> Weights:
    url = f"https://huggingface.co/{repository}/resolve/{revision}/model.safetensors"
    return Weights(f"{repository.split('/')[1]}.safetensors", digest, url, (repository, revision))


def _from_mediapipe(name: str, generation: int, digest: str) -> Weights:
    url = f"https://storage.googleapis.com/mediapipe-assets/{name}?generation={generation}"
    return Weights(name, digest, url)


WHISPER = _on_hub(
    "openai/whisper-tiny",
    "169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
    "7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
)
RESNET = _on_hub(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
HAND = _from_mediapipe(
    "hand_landmark_full.tflite",
    1661875760968579,
    "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
)
PALM = _from_mediapipe(
    "palm_detection_full.tflite",
    1662745358034050,
    "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
)
