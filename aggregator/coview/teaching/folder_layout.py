"""Finds the views, classes and files in a folder, as Teachable Machine, Frigate or ImageFolder has
laid it out. It opens none of the files.
"""

import os
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from coview.teaching import rules
from coview.types.limits import MOST_EXAMPLES
from coview_shared.configure import nearest
from coview_shared.errors import InputError
from coview_shared.jobs import Sense
from coview_shared.names import check_name, check_new_label
from coview_shared.ordering import natural_order

_PICTURES = ".avif .bmp .gif .jfif .jp2 .jpeg .jpg .pgm .png .ppm .tif .tiff .webp"
_SOUNDS = ".aac .aif .aiff .flac .m4a .mp3 .oga .ogg .opus .wav .webm"
_SENSES: dict[str, Sense] = {
    **dict.fromkeys(_PICTURES.split(), "pictures"),
    **dict.fromkeys(_SOUNDS.split(), "sound"),
}
_LITTER = {"__macosx", "thumbs.db", "desktop.ini", "@eadir", "$recycle.bin", "icon\r"}
_TO_TEACH = ("dataset", "train", "training")  # Frigate's, whose `train` is unlabelled, comes first
_TO_TEST = ("test", "testing", "val", "valid", "validation")
_EXPECTED = "Give each class a folder of its own, as in DIR/CLASS/*.jpg or DIR/CLASS/*.wav."


@dataclass(frozen=True)
class File:
    path: Path
    label: str
    name: str  # within its class, without the suffix; files of one name were made together
    sense: Sense
    for_testing: bool = False


@dataclass
class Folder:
    path: Path
    files: dict[str | None, list[File]] = field(default_factory=dict)  # by view; None is for any
    passed_over: list[Path] = field(default_factory=list)

    @property
    def views(self) -> list[str]:
        return [view for view in self.files if view]

    def of(self, view: str) -> list[File]:
        return self.files.get(view) or self.files.get(None, [])


def read_folder(path: Path, views: Collection[str] = (), with_tests: bool = False) -> Folder:
    """`views` are those that are known to exist. `with_tests` reads a `test` beside `train` too."""
    folder = Folder(path)
    try:
        _read(folder, path, views, with_tests)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None
    if not folder.files:
        others = sorted({p.suffix.lower() for p in folder.passed_over} - {"", *_SENSES})
        found = f" It has files of the types {', '.join(others[:5])}." if others else ""
        raise InputError(f"{path}: has no class with pictures or sounds.{found} {_EXPECTED}")
    for files in folder.files.values():
        try:
            rules.check_size(Counter(), Counter({file.label for file in files}))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    return folder


def _read(
    folder: Folder, place: Path, views: Collection[str], with_tests: bool, for_testing: bool = False
) -> None:
    tops, loose = _entries(place)
    nested = {top.name: top for top in tops if _holds_only_folders(top)}
    splits = {name.lower(): top for name, top in nested.items()}
    if not nested.keys().isdisjoint(views):
        _read_views(folder, [top for top in tops if top.name in views], for_testing)
        folder.passed_over += [top for top in tops if top.name not in views]
    elif to_teach := [splits[name] for name in _TO_TEACH if name in splits]:
        _read(folder, to_teach[0], views, False)
        if with_tests and (to_test := [splits[name] for name in _TO_TEST if name in splits]):
            _read(folder, to_test[0], views, False, for_testing=True)
    elif len(tops) == len(nested) == 1:  # as unpacking an archive leaves it
        _read(folder, tops[0], views, with_tests, for_testing)
    elif len(tops) == len(nested) and _share_classes(tops):
        if views:
            name = tops[0].name
            raise InputError(f"{tops[0]}: no view is named {name!r}. {nearest(name, views)}")
        _read_views(folder, tops, for_testing)
    else:
        _read_classes(folder, None, tops, for_testing)
        folder.passed_over += [path for path in loose if _is_media(path) or not tops]


def _read_views(folder: Folder, tops: list[Path], for_testing: bool) -> None:
    for top in tops:
        try:
            view = check_name(top.name)
            rules.check_views((), {*folder.files, view})
        except InputError as error:
            raise InputError(f"{top}: as a view's folder: {error}") from None
        _read_classes(folder, view, _entries(top)[0], for_testing)


def _read_classes(folder: Folder, view: str | None, tops: list[Path], for_testing: bool) -> None:
    for top in tops:
        try:
            label = check_new_label(top.name)
        except InputError as error:
            raise InputError(f"{top}: {error}") from None
        for path in _walk(top):
            stem, suffix = os.path.splitext(str(path)[len(str(top)) + 1 :])  # noqa: PTH122
            if not (sense := _SENSES.get(suffix.lower())):
                folder.passed_over.append(path)
                continue
            files = folder.files.setdefault(view, [])
            files.append(File(path, label, stem, sense, for_testing))
            if len(files) > MOST_EXAMPLES:
                raise InputError(
                    f"{folder.path}: has over {MOST_EXAMPLES} files, "
                    f"and a zone has at most {MOST_EXAMPLES} examples"
                )


def _walk(place: Path) -> Iterator[Path]:
    """A link to a folder is not followed here, since it may lead in a circle."""
    folders, files = _entries(place)
    yield from files
    for inner in folders:
        yield from [inner] if inner.is_symlink() else _walk(inner)


def _entries(place: Path) -> tuple[list[Path], list[Path]]:
    """The folders and the files, without what systems leave behind."""
    with os.scandir(place) as found:
        entries = [e for e in found if e.name[0] != "." and e.name.lower() not in _LITTER]
    entries.sort(key=lambda entry: natural_order(entry.name))
    folders = [place / entry.name for entry in entries if entry.is_dir()]
    return folders, [place / e.name for e in entries if e.is_file() or _is_dead_link(e)]


def _is_dead_link(entry: os.DirEntry[str]) -> bool:
    return entry.is_symlink() and not Path(entry).exists()


def _is_media(path: Path) -> bool:
    return path.suffix.lower() in _SENSES


def _holds_only_folders(place: Path) -> bool:
    with os.scandir(place) as found:
        if any(entry.name[0] != "." and _is_media(Path(entry.name)) for entry in found):
            return False
    return bool(_entries(place)[0])


def _share_classes(tops: list[Path]) -> bool:
    """One name may be shared by classes too, as in CLASS/images."""
    names = Counter(inner.name for top in tops for inner in _entries(top)[0])
    return sum(count > 1 for count in names.values()) > 1
