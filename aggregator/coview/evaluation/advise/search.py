"""Tries a zone's choices in turn, and ranks them."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

from coview.evaluation.advise.choices import BUILT_IN, Choice
from coview.evaluation.advise.trial import Trial
from coview_shared.errors import InputError
from coview_shared.messages import Kind


class Options(Protocol):
    """The settings that are open to a zone."""

    @property
    def kinds(self) -> list[Kind]:
        """The present one comes first."""

    def plain(self, kind: Kind) -> Choice: ...

    def ways(self, kind: Kind, sense: str) -> list[tuple[str, tuple[str, ...]]]:
        """Each other way of describing for the views of one sense: its name, and the changes."""


def search(
    first: Trial,
    options: Options,
    attempt: Callable[[Choice], Trial],
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> tuple[list[Trial], list[str]]:
    """The trials, best first, and why any settings were not tried. `first` is as given.

    Cameras are settled before microphones, so that their choices add up and do not multiply.
    """
    trials, refusals = list[Trial](), defaultdict[str, list[str]](list)
    total = sum(1 + sum(len(options.ways(k, sense)) for sense in BUILT_IN) for k in options.kinds)
    done = itertools.count()

    def tried(choice: Choice, name: str) -> list[Trial]:
        progress(next(done), total)
        try:
            trial = attempt(choice)
        except InputError as error:
            refusals[str(error)].append(name)
            return []
        return [trial] if _senses(trial) == _senses(first) else []  # a video may have sound too

    for kind in options.kinds:
        plain = options.plain(kind)
        as_given = kind == first.settings.kind
        own = [replace(first, choice=plain)] if as_given else tried(plain, f"the kind {kind}")
        for sense in BUILT_IN:
            best = ranked(own)[0].choice if own else plain
            for name, changes in options.ways(kind, sense):
                choice = best._replace(changes=best.changes + changes)
                own += tried(choice, f"{name} for {kind}")
        trials += own
    notes = [f"{', '.join(names)} could not be tried: {cause}" for cause, names in refusals.items()]
    return ranked(trials), notes


def ranked(trials: Sequence[Trial]) -> list[Trial]:
    """A lead of under half a lesson may well be chance, and is no reason to change a view.

    So the views as they are come before any such rival of the same kind of zone.
    """

    def place(trial: Trial) -> tuple[float, bool]:
        reach = trial.score + (0 if trial.choice.changes else 0.5 / len(trial.lessons))
        scores = (each.score for each in trials if each.settings.kind == trial.settings.kind)
        return -round(max(s for s in scores if s <= reach), 3), bool(trial.choice.changes)

    return sorted(trials, key=place)


def _senses(trial: Trial) -> dict[str, str]:
    return {name: view.sense for name, view in trial.views.items()}
