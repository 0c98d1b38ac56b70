"""Files that hold a secret, or what a sensor took in."""

import os
import stat
import tempfile
from contextlib import suppress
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


def private_folder(path: Path) -> None:
    """Make it if need be, and shut other users out of it."""
    path.mkdir(0o700, parents=True, exist_ok=True)
    make_private(path)


def make_private(path: Path) -> None:
    """Unless it is missing, or another user's, or its file system has no such thing."""
    with suppress(OSError):
        if (mode := stat.S_IMODE(path.stat().st_mode)) & 0o077:
            path.chmod(mode & ~0o077)
