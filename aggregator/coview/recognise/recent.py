"""A zone's latest samples, refused or not. They show what is usual between lessons."""

from collections.abc import Collection, Mapping

from coview.hbct.window import is_new
from coview.recognise.calibration import Sensed
from coview.recognise.points import to_sample
from coview.types.examples import Example, Memory
from coview_shared.messages import ViewInfo

_MOST = 128


class Recent:
    def __init__(self, views: Mapping[str, ViewInfo], room: int) -> None:
        self._views, self._room = views, min(room, _MOST)
        self.memories: dict[int, Memory] = {}
        self.samples: dict[int, dict[str, Sensed]] = {}  # of those that fit the views

    def views_changed(self) -> None:
        samples = {key: to_sample(m.readings, self._views) for key, m in self.memories.items()}
        self.samples = {key: sample for key, sample in samples.items() if sample}

    def add(self, memory: Memory) -> bool:
        """Not if it is a near copy of one that is held: a thing at rest counts once."""
        sample = to_sample(memory.readings, self._views)
        new, *others = (
            {v: s.point for v, s in each.items()} for each in (sample, *self.samples.values())
        )
        alike = {name: view.layout.alike for name, view in self._views.items()}
        if not self._room or not is_new(new, others, alike):
            return False
        self.memories[memory.id], self.samples[memory.id] = memory, sample
        self._remove(list(self.memories)[: -self._room])
        return True

    def drop(self, taught: Collection[Example], everything: bool) -> None:
        """A sample that has since been taught would make every other look strange."""
        self._remove(
            [
                key
                for key, memory in self.memories.items()
                if everything or any(e.start - 1 <= memory.time <= e.end + 1 for e in taught)
            ]
        )

    def _remove(self, keys: Collection[int]) -> None:
        for key in keys:
            del self.memories[key]
            self.samples.pop(key, None)
