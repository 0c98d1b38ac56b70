"""The file in which a zone's examples travel."""

from collections import Counter
from pathlib import Path

import msgpack
from pydantic import ValidationError

from coview.teaching import rules
from coview.types.entries import Restored
from coview_shared.errors import InputError, first_fault

FORMAT = 1
LARGEST_FILE = 64 * 2**20
_NAME = "coview-examples"
_PARTS = {"zone", "views", "examples", "ignored"}


def pack_examples(known: Restored) -> bytes:
    body = known.model_dump(include=_PARTS, exclude={"views": {"__all__": {"problem"}}})
    return bytes(msgpack.packb({"format": _NAME, "version": FORMAT} | body))


def read_examples_file(path: Path) -> bytes:
    """Also checks it, so that an error can name the file."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise InputError(f"larger than the limit of {LARGEST_FILE >> 20} MiB")
        unpack_examples(data := path.read_bytes())
    except (OSError, InputError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', error)}") from None
    return data


def unpack_examples(data: bytes) -> Restored:
    if not data:
        raise InputError("the file is empty")
    try:
        body = msgpack.unpackb(data)
    except (ValueError, TypeError, msgpack.UnpackException):
        body = None
    if not isinstance(body, dict) or body.get("format") != _NAME:
        raise InputError("not a file from `coview export`, or damaged")
    if body.get("version") != FORMAT:
        raise InputError(
            f"expected format {FORMAT}, got {body.get('version')!r:.20}. Upgrade Coview."
        )
    if isinstance(examples := body.get("examples"), list):  # before the work of reading them
        rules.check_size(Counter(), Counter({"": len(examples)}))
    try:
        return Restored.model_validate({key: body[key] for key in _PARTS & body.keys()})
    except ValidationError as error:
        raise InputError(f"damaged: {first_fault(error)}") from None
