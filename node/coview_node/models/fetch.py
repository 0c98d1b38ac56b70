"""Downloads the default model from Hugging Face, checks it, and stores it as ONNX."""

import hashlib
import importlib.util
import logging
import os
import tempfile
from pathlib import Path

from coview_node.models import default_model
from coview_shared.errors import InputError

REPOSITORY = "facebook/dinov2-small"  # Apache-2.0
REVISION = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
WEIGHTS = "model.safetensors"
SHA256 = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
_EXTRA = ("huggingface_hub", "onnx", "safetensors")

log = logging.getLogger(__name__)


def fetch_model(home: Path, weights: Path | None = None) -> Path:
    """`weights` is a copy of the published file, for a machine that cannot download it."""
    if not all(importlib.util.find_spec(package) for package in _EXTRA):
        raise InputError("fetch-model needs the neural extra: pip install 'coview[neural]'")
    target = default_model(home)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the last step is a rename, and no second copy is left behind.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".fetch-") as scratch:
            draft = Path(scratch) / target.name
            with draft.open("wb") as file:
                file.write(_converted(weights or _download(Path(scratch))))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{error.filename or target}: {error.strerror}") from None
    return target


def _download(folder: Path) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    huggingface_hub.logging.set_verbosity(logging.ERROR)  # it warns of every retry
    log.info("downloading %s (88 MB, Apache-2.0) from Hugging Face", REPOSITORY)
    try:
        path = huggingface_hub.hf_hub_download(
            REPOSITORY, WEIGHTS, revision=REVISION, cache_dir=folder, token=False
        )
    except Exception as error:  # its errors come from whichever HTTP library its version uses
        cause = " ".join(str(error.__cause__ or error).split())[:200]
        raise InputError(
            f"cannot download {REPOSITORY}: {cause}. Check the network, or get "
            f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/{WEIGHTS} "
            "elsewhere and give it with --weights."
        ) from None
    return Path(path)


def _converted(weights: Path) -> bytes:
    from safetensors.numpy import load_file

    from coview_node.models.dinov2 import convert

    with weights.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != SHA256:
        raise InputError(
            f"{weights}: not the published weights of {REPOSITORY}: "
            f"expected SHA-256 {SHA256}, found {found}"
        )
    return bytes(convert(load_file(weights)).SerializeToString())
