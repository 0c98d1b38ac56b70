"""Lays the files of a form out as a folder, for as long as a request needs them."""

import os
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Annotated

from fastapi import Depends, Request
from pydantic import Field
from starlette.datastructures import FormData, UploadFile

from coview.types.limits import LATEST_TIME, MOST_EXAMPLES
from coview.types.requests import checked
from coview_shared.errors import InputError
from coview_shared.settings import Section

LARGEST_FOLDER = 256 * 2**20
_DEEPEST = 32  # folders within folders


class _Times(Section):
    modified: list[Annotated[float, Field(ge=0, lt=LATEST_TIME)]]


async def _form(request: Request) -> AsyncIterator[FormData]:
    async with request.form(max_files=MOST_EXAMPLES, max_fields=MOST_EXAMPLES) as form:
        yield form


Upload = Annotated[FormData, Depends(_form)]


@contextmanager
def as_folder(form: FormData) -> Iterator[Path]:
    """An error names each file as its sender did."""
    files = [part for part in form.getlist("file") if isinstance(part, UploadFile)]
    times = checked(_Times, modified=form.getlist("modified")).modified
    if not files:
        raise InputError("send a multipart form, with a `file` named CLASS/FILE for each file")
    if len(times) not in (0, len(files)):
        raise InputError(
            f"expected `modified` for none or all {len(files)} files, got {len(times)}"
        )
    with TemporaryDirectory(prefix="coview-") as scratch:
        for index, file in enumerate(files):
            _save(file, Path(scratch), times[index] if times else time.time())
        try:
            yield Path(scratch)
        except InputError as error:
            cause = str(error).replace(f"{scratch}/", "").replace(f"{scratch}: has", "it has")
            raise InputError(cause.replace(f"{scratch}: ", "")) from None


def _save(file: UploadFile, folder: Path, modified: float) -> None:
    name = PurePosixPath((file.filename or "").replace("%22", '"'))  # as browsers send a quote
    if name.is_absolute() or ".." in name.parts or not 0 < len(name.parts) <= _DEEPEST:
        raise InputError(f"{str(name)!r:.200} is not the name of a file within a folder")
    try:
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as copy:
            shutil.copyfileobj(file.file, copy)
        os.utime(path, (modified, modified))
    except (OSError, ValueError) as error:
        raise InputError(f"{str(name)!r:.200}: {getattr(error, 'strerror', error)}") from None
