"""Turns a folder's items into lessons of examples."""

import zlib
from collections.abc import Sequence
from itertools import groupby, pairwise

from coview.teaching.folder_items import Item
from coview.types.examples import Example
from coview.types.limits import LATEST_TIME

_MOST_LESSONS = 8  # for each class


def by_class(items: Sequence[Item]) -> list[list[Item]]:
    return [list(own) for _, own in groupby(items, lambda item: item.file.label)]


def runs(items: Sequence[Item], count: int) -> list[Sequence[Item]]:
    """Neighbouring files are often frames of one burst, so they are held out together."""
    ends = [index * len(items) // count for index in range(count + 1)]
    return [items[start:end] for start, end in pairwise(ends)]


def to_examples(items: Sequence[Item], first: int = 1) -> list[Example]:
    """They and their lessons are numbered from `first`."""
    examples: list[Example] = []
    for own in by_class(items):
        for run in filter(None, runs(own, _MOST_LESSONS)):
            lesson, start = first + len(examples), _time(run[0])
            for item in run:
                time, label = _time(item), item.file.label
                examples += [
                    Example(
                        id=key,
                        lesson=lesson,
                        label=label,
                        time=time,
                        start=start,
                        end=start,
                        readings=sample,
                    )
                    for key, sample in enumerate(item.samples, first + len(examples))
                ]
    return examples


def _time(item: Item) -> float:
    """When the file was written. The fraction is from its name, so the time stands for the file."""
    path = item.file.path
    name = f"{item.file.label}/{item.file.name}{path.suffix}".encode(errors="replace")
    try:
        written = int(path.stat().st_mtime)
    except OSError:
        written = 0
    return min(max(written, 0), LATEST_TIME - 1) + zlib.crc32(name) / 2**32
