"""Turns OpenCV's complaints about a model into one line that names the file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2

from coview_shared.errors import InputError

_SILENT = 0  # OpenCV's log level


@contextmanager
def naming_the_model(model: Path, doing: str) -> Iterator[None]:
    log: Any = getattr(cv2.utils, "logging", cv2)  # OpenCV 4.10 has it at the top
    level = log.setLogLevel(_SILENT)
    try:
        yield
    except cv2.error as error:
        cause = re.sub(r"(?s).*error: \(.*?\)| in function '.*", "", str(error))
        cause = " ".join(cause.replace(">", " ").split())[:200]
        raise InputError(f"{model}: OpenCV {cv2.__version__} cannot {doing}: {cause}") from None
    finally:
        log.setLogLevel(level)
