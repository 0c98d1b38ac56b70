"""Output files that a person asked for."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from coview_shared.errors import InputError


@contextmanager
def new_file(path: Path) -> Iterator[BinaryIO]:
    """Create a file, and never overwrite one. Any OSError is raised as an InputError.

    If the block or the closing fails, the file is removed, since it would block the next attempt.
    """
    try:
        file = path.open("xb")
        try:
            yield file
            file.close()
        except BaseException:
            # The first failure is the cause. On a full disk, closing would raise a second one.
            with suppress(OSError):
                file.close()
            with suppress(OSError):
                path.unlink()
            raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
