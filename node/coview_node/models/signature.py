"""What an ONNX file takes and gives.

OpenCV does not say, and a running node has no `onnx` package, so this reads the few protobuf
fields that matter. Their numbers are those of onnx.proto.
"""

import mmap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coview_shared.errors import InputError

FLOAT, UINT8, FLOAT16 = 1, 2, 10
_FIXED_LENGTHS = {1: 8, 5: 4}  # bytes, by wire type


@dataclass(frozen=True)
class Input:
    element: int
    shape: tuple[int, ...]  # 0 where any size will do


@dataclass(frozen=True)
class Signature:
    inputs: tuple[Input, ...]
    outputs: tuple[str, ...]
    files: tuple[Path, ...]  # the model, then any weights that it keeps beside it
    name: str  # of its graph


def read_signature(path: Path) -> Signature:
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return _signature(path, _Message(data, 0, len(data)).all(7)[0])
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except (IndexError, KeyError, ValueError):
        raise InputError(f"{path}: not an ONNX model, or cut short") from None


@dataclass(frozen=True)
class _Message:
    data: mmap.mmap
    start: int
    end: int

    def all(self, field: int) -> list["_Message"]:
        return [part for key, part in self._fields() if key == field and isinstance(part, _Message)]

    def number(self, field: int) -> int:
        return next((n for key, n in self._fields() if key == field and isinstance(n, int)), 0)

    def text(self, field: int) -> str:
        return "".join(self.data[part.start : part.end].decode() for part in self.all(field))

    def _fields(self) -> Iterator[tuple[int, "int | _Message"]]:
        at = self.start
        while at < self.end:
            tag, at = self._varint(at)
            if tag & 7 == 0:
                number, at = self._varint(at)
                yield tag >> 3, number
            elif tag & 7 == 2:
                length, start = self._varint(at)
                if (at := start + length) > self.end:
                    raise ValueError("a field runs past its message")
                yield tag >> 3, _Message(self.data, start, at)
            else:
                at += _FIXED_LENGTHS[tag & 7]

    def _varint(self, at: int) -> tuple[int, int]:
        value = 0
        for count in range(10):
            value |= (self.data[at + count] & 127) << 7 * count
            if self.data[at + count] < 128:
                return value, at + count + 1
        raise ValueError("a number is too long")


def _signature(path: Path, graph: _Message) -> Signature:
    weights = graph.all(5)
    constants = {tensor.text(8) for tensor in weights}  # old exporters list them as inputs too
    places = {e.text(2) for tensor in weights for e in tensor.all(13) if e.text(1) == "location"}
    return Signature(
        inputs=tuple(_input(value) for value in graph.all(11) if value.text(1) not in constants),
        outputs=tuple(value.text(1) for value in graph.all(12)),
        files=(path, *(path.parent / place for place in sorted(places))),
        name=graph.text(2),
    )


def _input(value: _Message) -> Input:
    tensor = value.all(2)[0].all(1)[0]
    sizes = [axis.number(1) for shape in tensor.all(2) for axis in shape.all(1)]
    return Input(tensor.number(1), tuple(size if size < 2**63 else 0 for size in sizes))  # -1: any
