"""How well a folder's held-out files were recognised."""

from coview_shared.messages import Frozen


class ClassScore(Frozen):
    files: int
    right: int


class Confusion(Frozen):
    label: str
    answer: str | None
    files: int


class FileScore(Frozen):
    file: str  # within the folder
    label: str
    answer: str | None
    nearest: str | None  # the answer if nothing were refused
    chance: float  # that the zone gives to the file's own class


class Evaluation(Frozen):
    accuracy: float
    files: int
    right: int
    null: int
    nearest_right: int
    classes: dict[str, ClassScore]
    confusions: list[Confusion]  # the commonest first
    worst: list[FileScore]
    notes: list[str]  # on files that were left out, and the like
