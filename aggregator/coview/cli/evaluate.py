"""`coview evaluate`."""

import json
import logging
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from coview.cli.options import Json, Kinds
from coview.cli.progress import progress
from coview.outputs.tables import make_console, table
from coview_shared.errors import InputError
from coview_shared.names import printable
from coview_shared.options import Changes, Home

if TYPE_CHECKING:
    from coview.replay.evaluation import Outcome

_SHOWN = 10  # confusions, and files

log = logging.getLogger(__name__)


def evaluate(
    path: Annotated[
        Path, typer.Argument(metavar="DIR", help="DIR/CLASS/FILE, or DIR/VIEW/CLASS/FILE.")
    ],
    taught: Annotated[
        int | None,
        typer.Option(min=1, max=20_000, help="Teach so many files of each class; score the rest."),
    ] = None,
    kinds: Kinds = None,
    changes: Changes = None,
    as_json: Json = False,
    home: Home = None,
) -> None:
    """Hold out a folder's pictures or sounds in turn, and say how well they are recognised.

    For --set, the views are named cam and mic, unless the folder names them.
    """
    from coview.teaching.folder_items import describe_folder
    from coview.teaching.folder_layout import read_folder
    from coview.teaching.folder_teaching import senses_of, settings_for

    folder = read_folder(path, with_tests=True)
    if len({file.label for files in folder.files.values() for file in files}) < 2:
        raise InputError(f"{path}: has only one class, so there is nothing to tell apart")
    senses = senses_of(folder)
    settings = settings_for(senses, kinds or (), changes or (), home)
    if len(zones := {view.zone for view in settings.views.values()}) > 1:
        raise InputError("--set: the views of a folder must all be in one zone")
    with progress("describing files") as show:
        views, items = describe_folder(folder, settings, show, senses=senses)

    from coview.replay.evaluation import outcomes, splits

    if not (rounds := splits(items, taught)):
        raise InputError(f"{path}: no file can be held out. A class needs {(taught or 1) + 1}.")
    found: list[Outcome] = []
    with progress("scoring files") as show:
        total = sum(len(split.held_out) for split in rounds)
        for split in rounds:
            found += outcomes(split, views, settings.zone(min(zones)))
            show(len(found), total)
    if unscored := {item.file.label for item in items} - {each.file.label for each in found}:
        log.warning("no file was held out of the class %s", ", ".join(map(repr, sorted(unscored))))
    report = _report(path, found)
    if as_json:
        print(json.dumps(report))
    else:
        _print(report)


def _report(folder: Path, found: Sequence["Outcome"]) -> dict[str, Any]:
    wrong = [each for each in found if each.answer != each.file.label]
    sizes = Counter(each.file.label for each in found)
    misses = Counter(each.file.label for each in wrong)
    confusions = Counter((each.file.label, each.answer) for each in wrong)
    return {
        "accuracy": 1 - len(wrong) / len(found),
        "files": len(found),
        "right": len(found) - len(wrong),
        "null": sum(each.answer is None for each in found),
        "nearest_right": sum(each.nearest == each.file.label for each in found),
        "classes": {k: {"files": size, "right": size - misses[k]} for k, size in sizes.items()},
        "confusions": [
            {"label": label, "answer": answer, "files": count}
            for (label, answer), count in confusions.most_common()
        ],
        "worst": [
            {
                "file": printable(str(each.file.path.relative_to(folder))),
                "label": each.file.label,
                "answer": each.answer,
                "nearest": each.nearest,
                "chance": round(each.chance, 3),
            }
            for each in sorted(found, key=lambda o: (o.answer == o.file.label, o.chance))[
                : max(_SHOWN, len(wrong))
            ]
        ],
    }


def _print(report: dict[str, Any]) -> None:
    console, files = make_console(), report["files"]
    console.print(
        f"Accuracy {report['accuracy']:.1%}: {report['right']} of {files} held-out files. "
        f"Null, which counts as wrong: {report['null']}."
    )
    if report["null"]:
        console.print(
            f"With the nearest class for each null: {report['nearest_right'] / files:.1%}."
        )
    if confusions := report["confusions"]:
        rows = [
            (
                row["label"],
                row["answer"] or "(null)",
                f"{row['files']} of {report['classes'][row['label']]['files']}",
            )
            for row in confusions[:_SHOWN]
        ]
        console.print("\nConfusions:", table(("class", "taken for", "files"), rows))
        if len(confusions) > _SHOWN:
            console.print(f"There are {len(confusions) - _SHOWN} more, which --json lists.")
    else:
        console.print("\nNo confusions.")
    worst = [
        (row["file"], row["answer"] or f"(null), nearest {row['nearest']}", f"{row['chance']:.0%}")
        for row in report["worst"][:_SHOWN]
    ]
    console.print("\nWorst files:", table(("file", "answer", "chance of its own class"), worst))
