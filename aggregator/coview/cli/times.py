"""Times as people type them."""

import re
from datetime import datetime, time, timedelta

from coview_shared.errors import InputError


def length(text: str) -> float:
    """Seconds, from `10s`, `2m`, `90` or `1:30`."""
    if match := re.fullmatch(r"(\d*\.?\d+) ?(ms|s|m|min|h)?", text.strip()):
        return float(match[1]) * {"ms": 0.001, "m": 60, "min": 60, "h": 3600}.get(match[2], 1)
    if re.fullmatch(r"\d+(:[0-5]?\d){1,2}(\.\d+)?", text.strip()):
        return float(
            sum(float(part) * 60**power for power, part in enumerate(text.split(":")[::-1]))
        )
    raise InputError(f"{text!r} is not a length of time, such as 10s or 1:30")


def instant(text: str) -> float:
    """Unix time, from itself, from `2026-03-01 22:10:05`, or from the latest `22:10:05`."""
    try:
        if re.fullmatch(r"\d{9,11}(\.\d*)?", text):
            return float(text)
        if re.match(r"\d\d?:", text):
            now = datetime.now()
            today = datetime.combine(now, time.fromisoformat(re.sub(r"^(\d:)", r"0\1", text)))
            return (
                today if today.timestamp() <= now.timestamp() else today - timedelta(1)
            ).timestamp()
        return datetime.fromisoformat(text).timestamp()
    except ValueError:
        raise InputError(
            f"{text!r} is not a time, such as 22:10:05 or '2026-03-01 22:10:05'"
        ) from None


def shown(time: float) -> str:
    """As a local date and time, or as the number if it is no date."""
    try:
        return f"{datetime.fromtimestamp(time):%F %T}"
    except (ValueError, OverflowError, OSError):
        return f"{time:g}"
