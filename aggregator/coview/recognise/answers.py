"""A zone's label for each tick: `empty`, a class, or none."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from coview.hbct.learner import Learner
from coview.recognise.decision import Decision
from coview.recognise.verdict import Judgement
from coview.types.moments import Moment
from coview.types.results import ViewResult
from coview_shared.messages import SECOND
from coview_shared.names import EMPTY

_BLINK = SECOND // 4  # a thing that is gone for less has not left


@dataclass(frozen=True)
class Answer:
    label: str | None = None
    confidence: float = 0.0
    refused: bool = False  # something is there, and it is unlike anything taught


@dataclass
class Answers:
    decision: Decision = field(default_factory=Decision)
    last: Answer = field(default_factory=Answer)
    last_seen: int = -SECOND

    def start_visit(self) -> None:
        self.decision = Decision()

    def next(
        self, moment: Moment, seen: Judgement, views: Mapping[str, ViewResult], learner: Learner
    ) -> Answer:
        if moment.events:
            self.start_visit()  # the new sample holds all that the old ones did
        if not seen.present and any(view.label == EMPTY for view in views.values()):
            if moment.tick - self.last_seen < _BLINK:
                return Answer(self.last.label, self.last.confidence)
            self.last = Answer(EMPTY, seen.verdict.empty or 1.0)
            return self.last
        if seen.present and moment.stills:
            self.last_seen = moment.tick
        column, confidence = self.decision.add(
            seen.verdict, moment.tick, learner.parameters.sharpness
        )
        label = None if column is None else learner.classes[column]
        self.last = Answer(label, confidence, label is None and seen.verdict.scores is not None)
        return self.last
