"""The order in which people number their files."""

import re


def natural_order(name: str) -> tuple[str, str]:
    """A key by which 9.png comes before 10.png."""
    return re.sub(r"\d+", lambda number: number[0].zfill(24), name.casefold()), name
