"""What may be a name or a label, and how foreign text is made safe to show."""

import re
import unicodedata
from typing import Annotated

from pydantic import AfterValidator

from coview_shared.errors import InputError

EMPTY = "empty"
DEFAULT_ZONE = "default"
LONGEST_LABEL = 100


def check_name(name: str) -> str:
    """Names of nodes, views and zones also name files, so they are kept plain."""
    if not re.fullmatch(r"\w[\w-]{0,62}", name):
        raise InputError(f"{name[:80]!r} is not a name: use up to 63 letters, digits, _ and -")
    return name


def check_label(label: str) -> str:
    """Return the label in the one spelling under which it is stored."""
    label = unicodedata.normalize("NFC", label).strip()
    if not 0 < len(label) <= LONGEST_LABEL:
        raise InputError(f"a label needs 1 to {LONGEST_LABEL} characters, not {len(label)}")
    if printable(label) != label:
        raise InputError(f"the label {label!r} holds a control character")
    return EMPTY if label.casefold() == EMPTY else label


def printable(text: str) -> str:
    """Replace what a terminal would obey, or UTF-8 cannot hold, with spaces."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", " ", text)


def redact(text: str) -> str:
    """Hide the credentials and query of every address in the text."""
    text = re.sub(r"(?<=://).*@", "***@", text)
    return re.sub(r"(://[^\s?]*\?)[^\s']+", r"\1***", text)


Name = Annotated[str, AfterValidator(check_name)]
Label = Annotated[str, AfterValidator(check_label)]
