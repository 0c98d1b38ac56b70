"""Downloads a default model from Hugging Face, checks it, and stores it as ONNX."""

import errno
import hashlib
import logging
import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from coview_node.media import Sense
from coview_node.models import default_model, int8_model
from coview_shared.errors import InputError
from coview_shared.extras import advice_on_missing


@dataclass(frozen=True)
class PublishedModel:
    repository: str
    revision: str
    sha256: str  # of its weights
    megabytes: int
    licence: str  # as its model card states it
    converter: str  # imported only when needed, since it needs the extra
    int8_converter: str = ""


RELEASES: dict[Sense, PublishedModel] = {
    "pictures": PublishedModel(
        repository="facebook/dinov2-small",
        revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
        sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
        megabytes=88,
        licence="Apache-2.0",
        converter="coview_node.models.dinov2:convert",
        int8_converter="coview_node.models.dinov2:convert_to_int8",
    ),
    "sound": PublishedModel(
        repository="openai/whisper-tiny",
        revision="169d4a4341b33bc18d8881c4b69c2e104e1cc0af",
        sha256="7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395",
        megabytes=151,
        licence="Apache-2.0",
        converter="coview_node.models.whisper:convert",
    ),
}
WEIGHTS = "model.safetensors"

log = logging.getLogger(__name__)


def fetch_model(home: Path, weights: Path | None = None, sense: Sense = "pictures") -> Path:
    """`weights` is a copy of the published file, for a machine that cannot download it."""
    if advice := advice_on_missing("neural"):
        raise InputError(f"fetch-model {advice}")
    release, target = RELEASES[sense], default_model(home, sense)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        # Beside the target, so that the last step is a rename, and no second copy is left behind.
        prefix = scratch_prefix(os.getpid())
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=prefix) as scratch:
            tensors = _checked(release, weights or _download(release, Path(scratch)))
            # The target comes last, since its being there says that all is done.
            if release.int8_converter:
                _write(release.int8_converter, tensors, Path(scratch), int8_model(home))
            _write(release.converter, tensors, Path(scratch), target)
    except OSError as error:
        raise InputError(f"{error.filename or target}: {error.strerror}") from None
    return target


def scratch_prefix(process: int) -> str:
    return f".fetch-{process}-"


def _download(release: PublishedModel, folder: Path) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    huggingface_hub.logging.set_verbosity(logging.ERROR)  # it warns of every retry
    about = (release.repository, release.megabytes, release.licence)
    log.info("downloading %s (%d MB, %s) from Hugging Face", *about)
    try:
        path = huggingface_hub.hf_hub_download(
            release.repository, WEIGHTS, revision=release.revision, cache_dir=folder, token=False
        )
    except Exception as error:  # its errors come from whichever HTTP library its version uses
        raise InputError(
            f"cannot download {release.repository}: {_plain_cause(error)}. "
            "Check the network, or get "
            f"https://huggingface.co/{release.repository}/resolve/{release.revision}/{WEIGHTS} "
            "elsewhere, and run `coview-node fetch-model --weights FILE`."
        ) from None
    return Path(path)


def _plain_cause(error: BaseException) -> str:
    """The libraries' own words are for programmers."""
    import ssl  # every node loads this module, and few need that one

    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    for each in reversed(chain):
        if status := getattr(getattr(each, "response", None), "status_code", None):
            return f"Hugging Face answers with status {status}"
        if isinstance(each, ssl.SSLError):
            return "the connection to Hugging Face is not trusted"
        if isinstance(each, OSError) and each.errno == errno.ENOSPC:
            return "the disk is full"
    return "Hugging Face cannot be reached"


def _checked(release: PublishedModel, weights: Path) -> Mapping[str, Any]:
    from safetensors.numpy import load_file

    with weights.open("rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != release.sha256:
        raise InputError(
            f"{weights}: not the published weights of {release.repository}: "
            f"expected SHA-256 {release.sha256}, found {found}"
        )
    return load_file(weights)


def _write(converter: str, tensors: Mapping[str, Any], scratch: Path, target: Path) -> None:
    with (draft := scratch / target.name).open("wb") as file:
        file.write(resolve_name(converter)(tensors).SerializeToString())
        file.flush()
        os.fsync(file.fileno())
    draft.replace(target)
