"""Requests and replies that are files."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, BinaryIO
from urllib.parse import quote

from fastapi import Body, Response
from fastapi.responses import StreamingResponse

BYTES = "application/octet-stream"
_CHUNK = 64 * 1024

SentFile = Annotated[bytes, Body(media_type=BYTES)]


def download(data: bytes, name: str, kind: str = BYTES) -> Response:
    return Response(data, media_type=kind, headers=_named(name))


def jpeg(data: bytes | None) -> Response:
    return Response(data, media_type="image/jpeg") if data else Response(status_code=204)


def as_it_is_now(path: Path) -> Response:
    """The file may grow, or be deleted, while it is sent."""
    file = path.open("rb")
    size = os.fstat(file.fileno()).st_size
    headers = _named(path.name) | {"Content-Length": str(size), "Accept-Ranges": "bytes"}
    return StreamingResponse(_first(size, file), media_type=BYTES, headers=headers)


def _first(size: int, file: BinaryIO) -> Iterator[bytes]:
    with file:
        for start in range(0, size, _CHUNK):
            yield file.read(min(_CHUNK, size - start))


def _named(name: str) -> dict[str, str]:
    plain = quote(name, errors="replace")
    given = f'filename="{plain}"' if plain == name else f"filename*=UTF-8''{plain}"
    return {"Content-Disposition": f"attachment; {given}"}
