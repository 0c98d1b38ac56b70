"""What each camera's picture brings from the past: its age, and the blame that it has gathered.

Stillness is no fault, but a picture that stays while others change may have been left behind.
What `reliability` concludes of it in one visit is where the next starts from. Blame goes with the
picture, and fades while nothing renews it.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from coview.hbct.kernels import squared_distance
from coview.hbct.samples import Points
from coview.types.vectors import Vector
from coview_shared.messages import SECOND

_SAME_PICTURE = 0.2  # of the usual distance between two sights of one thing
_HEAD_START = SECOND // 2  # views of one change may be this far apart
_FADING = 20  # seconds
_MOST_BLAME = 0.98


@dataclass
class _Picture:
    point: Vector
    since: int
    blame: float = 0.0
    blamed: int = 0  # when
    suspicion: float | None = None  # that it is stale, by the last verdict
    memory: int | None = None  # the window's sample with this picture

    def faded(self, time: int) -> float:
        """It goes in steps, so that a still scene need not be judged again at every tick."""
        return round(self.blame * math.exp(-((time - self.blamed) // SECOND) / _FADING), 2)


@dataclass
class Staleness:
    pictures: dict[str, _Picture] = field(default_factory=dict)

    def forget(self, view: str) -> None:
        self.pictures.pop(view, None)

    def watch(self, points: Points, alike: Mapping[str, float], time: int) -> None:
        for view, point in points.items():
            last = self.pictures.get(view)
            if not last or squared_distance(point, last.point) > _SAME_PICTURE * alike[view]:
                self.pictures[view] = _Picture(point, time)
            else:
                last.point = point  # light may creep over a picture that is stuck

    def past(self, views: Collection[str], time: int) -> dict[str, tuple[bool, float]]:
        """For those that are cameras: whether another has changed since, and the blame."""
        pictures = {view: self.pictures[view] for view in views if view in self.pictures}
        newest = max((picture.since for picture in pictures.values()), default=0)
        return {
            view: (newest > picture.since + _HEAD_START, picture.faded(time))
            for view, picture in pictures.items()
        }

    def note(self, stale: Mapping[str, float], changed: bool, time: int) -> list[int]:
        """Take a verdict. If the thing has `changed`, the last one's blame is carried on.

        Gives the memories to take back.
        """
        taken_back = []
        for picture in self.pictures.values() if changed else ():
            if picture.suspicion is not None:
                picture.blame, picture.blamed = min(picture.suspicion, _MOST_BLAME), time
                if picture.blame == _MOST_BLAME and picture.memory is not None:
                    taken_back.append(picture.memory)
        for view, picture in self.pictures.items():
            picture.suspicion = stale.get(view)
        return taken_back

    def fresh(self, views: Collection[str]) -> list[str]:
        """Those whose picture is not in the window yet. Twice, it would tie two things together."""
        return [v for v in views if v not in self.pictures or self.pictures[v].memory is None]

    def learnt(self, key: int, views: Collection[str]) -> None:
        for view in self.pictures.keys() & set(views):
            self.pictures[view].memory = key
