"""Files that hold a secret, or what a sensor took in."""

import os
import tempfile
from pathlib import Path

from coview_shared.errors import InputError


def write_private(path: Path, content: str | bytes) -> None:
    """Make a new file that only its owner can read, whole or not at all."""
    try:
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(content.encode() if isinstance(content, str) else content)
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
