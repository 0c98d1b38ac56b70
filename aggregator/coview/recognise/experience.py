"""Decides what a zone keeps of its stream: recent samples, doubts, and samples for the window."""

from collections.abc import Collection, Mapping
from typing import Any

from coview.recognise.doubts import is_doubtful, with_doubt
from coview.recognise.model import Model
from coview.recognise.points import to_points
from coview.recognise.recent import Recent
from coview.recognise.reliability import CLEAN
from coview.recognise.taught import Taught
from coview.recognise.verdict import Judgement
from coview.types.entries import Revised
from coview.types.examples import Memory, Reading
from coview_shared.hints import Hints
from coview_shared.messages import ViewInfo


class Experience:
    """It owns the doubts, and numbers every memory."""

    def __init__(
        self, views: Mapping[str, ViewInfo], taught: Taught, model: Model, recent: Recent
    ) -> None:
        self._views, self._taught, self._model, self._recent = views, taught, model, recent
        self.doubts: dict[int, Memory] = {}
        self.next_id = 1

    def restore(self, memories: Collection[Memory]) -> None:
        self.doubts = {memory.id: memory for memory in memories if memory.is_doubt}
        self.next_id = 1 + max((memory.id for memory in memories), default=0)

    def revise(self, change: Revised) -> None:
        self.doubts = {key: d for key, d in self.doubts.items() if key not in change.dismissed}
        for doubt in change.reopened:
            used = (self.doubts, self._model.window, self._recent.memories)
            if any(doubt.id in memories for memories in used):  # `restore` let it be used again
                doubt = doubt.model_copy(update={"id": self.next_id})
            if to_points(doubt.readings, self._views):
                self.doubts = with_doubt(self.doubts, doubt, self._views)
                self.next_id = max(self.next_id, doubt.id + 1)

    def review_doubts(self) -> None:
        """Those that the model is now sure of go, and the rest get its present guess."""
        learner, kept = self._model.learner, {}
        for key, doubt in self.doubts.items():
            if not learner.classes:
                kept[key] = doubt.model_copy(update={"guess": None})
                continue
            verdict = self._model.judge(doubt.readings, {}, ()).verdict
            if is_doubtful(verdict, learner.parameters.sharpness):
                kept[key] = doubt.model_copy(update={"guess": learner.classes[verdict.best]})
        self.doubts = kept

    def reflect(self, seen: Judgement, time: float, fresh: Collection[str]) -> Memory | None:
        """Learn from a settled sample. If its `fresh` views join the window, gives them."""
        learner, verdict = self._model.learner, seen.verdict
        if verdict.scores is None or verdict.empty:
            return None
        trusted = {v: seen.readings[v] for v, opinion in verdict.views.items() if opinion.trusted}
        label = learner.classes[verdict.best]
        if self._recent.add(self._memory(time, trusted, recent=True)):
            self._model.recalibrate()
        if is_doubtful(verdict, learner.parameters.sharpness):
            doubt = self._memory(time, trusted, guess=label)
            self.doubts = with_doubt(self.doubts, doubt, self._views)
        clean = {v: o for v, o in verdict.views.items() if v in fresh and o.reliability >= CLEAN}
        if verdict.stranger > min(verdict.limit, 0) or any(o.dissent for o in clean.values()):
            return None
        # A part of a thing resembles parts of others. A view with no examples has nothing better.
        whole = {
            view: seen.readings[view]
            for view in clean
            if not (Hints.unpack(seen.readings[view].hints).border and self._taught.lessons(view))
        }
        memory = Memory(id=self.next_id, time=time, readings=whole)
        if not self._model.learn(memory, {view: seen.points[view] for view in whole}, label):
            return None
        self.next_id += 1
        return memory

    def _memory(self, time: float, readings: dict[str, Reading], **fields: Any) -> Memory:
        self.next_id += 1
        return Memory(id=self.next_id - 1, time=time, readings=readings, **fields)
