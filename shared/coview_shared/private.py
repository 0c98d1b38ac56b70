"""Files that hold a secret."""

import os
import tempfile
from pathlib import Path

from coview_shared.errors import InputError


def write_private(path: Path, text: str) -> None:
    """Make a new file that only its owner can read, whole or not at all."""
    try:
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", dir=path.parent) as draft:
            draft.write(text)
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
