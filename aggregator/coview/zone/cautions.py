"""Why a lesson that has just been taught may not work."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from statistics import median

import numpy as np

from coview.hbct.kernels import squared_distances
from coview.recognise.doubts import is_doubtful
from coview.recognise.eyesight import Eyesight
from coview.recognise.points import to_points
from coview.types.entries import Restored
from coview.types.examples import Example
from coview.types.reports import Caution
from coview.zone.zone import Zone
from coview_shared.hints import Hints
from coview_shared.messages import ViewInfo
from coview_shared.settings import ZoneSettings

_BLACK = 16 / 255  # as a node has it
_FLOODED = 0.75  # of the picture, and of its border
_BLIND = 3.0  # log odds
_IF_COVERED = "If it was covered, undo this lesson, uncover it and teach again."


def cautions(new: Sequence[Example], known: Restored, settings: ZoneSettings) -> list[Caution]:
    """`known` already has the `new` examples, which share a label."""
    if not new or new[0].blocked:
        return []
    keys = {example.id for example in new}
    others = [e for e in known.examples if e.id not in keys and not e.blocked]
    found = [
        Caution(text=f"{view.name} {fault}. {_IF_COVERED}")
        for view in known.views
        if (fault := _spoiled(view, new, others))
    ]
    return [*found, *_outvoted(new, others, known, settings)]


def _spoiled(view: ViewInfo, new: Sequence[Example], others: Sequence[Example]) -> str:
    readings = [example.readings[view.name] for example in new if view.name in example.readings]
    if view.sense != "pictures" or view.events or not readings:
        return ""
    hints = Hints(*map(median, zip(*(Hints.unpack(r.hints) for r in readings), strict=True)))
    if view.focus == "foreground":
        flooded = min(hints.fill, hints.border) > _FLOODED
        return "saw none of the empty scene around the thing" if flooded else ""
    if all(reading.hints for reading in readings) and hints.level < _BLACK:
        return "saw a black picture"
    sight = Eyesight.of(view.name, others)
    blind = sight and median(map(sight.blindness, readings)) > _BLIND
    return "saw none of the detail that the other lessons show" if blind else ""


def _outvoted(
    new: Sequence[Example], others: Sequence[Example], known: Restored, settings: ZoneSettings
) -> Iterator[Caution]:
    """The zone is asked only if another class has a lesson that looks the same, as it is slow."""
    label, views = new[0].label, {view.name: view for view in known.views}
    others = [example for example in others if example.label != label]
    if not (alike := _lessons_like(new, others, views)):
        return
    model, rivals = Zone.restored(known, settings).fitted_model(), Counter[str]()
    classes, sharpness = model.learner.classes, model.learner.parameters.sharpness
    for example in new:
        verdict = model.judge(example.readings, {}, ()).verdict
        if verdict.scores is not None and (
            classes[verdict.best] != label or is_doubtful(verdict, sharpness)
        ):
            ranked = (classes[column] for column in np.argsort(-verdict.scores))
            rivals[next((other for other in ranked if other != label), label)] += 1
    if 2 * rivals.total() <= len(new):
        return
    [(rival, _)] = rivals.most_common(1)
    if blamed := [e for e in others if e.label == rival and e.lesson in alike]:
        count = len({example.lesson for example in blamed})
        lessons = f"{count} lessons of {rival} look" if count > 1 else f"A lesson of {rival} looks"
        yield Caution(
            text=f"{lessons} the same, so the zone may still answer {rival}. "
            f"Move to {label} whatever was mislabelled.",
            examples=[example.id for example in blamed],
        )


def _lessons_like(
    new: Sequence[Example], others: Sequence[Example], views: Mapping[str, ViewInfo]
) -> set[int]:
    """Those with an example that is as near to a new one as two sights of one thing."""
    ours, theirs = ([to_points(e.readings, views) for e in each] for each in (new, others))
    furthest = np.full(len(others), np.nan)
    for name, view in views.items():
        x = [points[name] for points in ours if name in points]
        rows = [row for row, points in enumerate(theirs) if name in points]
        if x and rows:
            apart = squared_distances(np.array([theirs[row][name] for row in rows]), np.array(x))
            furthest[rows] = np.fmax(furthest[rows], apart.min(axis=1) / view.layout.alike)
    return {others[row].lesson for row in np.flatnonzero(furthest < 1).tolist()}
