"""A zone's model: HBCT fitted to its examples and its window, and the recogniser around it."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial

from coview.hbct.arrays import Array
from coview.hbct.kernels import squared_distance
from coview.hbct.learner import Learner
from coview.hbct.samples import Labelled, Points, Unlabelled
from coview.hbct.tuning import usual_parameters
from coview.recognise.calibration import Sensed
from coview.recognise.eyesight import Eyesight
from coview.recognise.parameters import applied, habits, plain, tuned_for, usual_kernel
from coview.recognise.points import alike, to_hints, to_points, to_sample
from coview.recognise.recent import Recent
from coview.recognise.recogniser import Recogniser, ViewModel
from coview.recognise.reliability import out_of_sight
from coview.recognise.screening import screened
from coview.recognise.taught import Taught
from coview.recognise.verdict import Judgement, Verdict
from coview.types.examples import Example, Memory, Reading, Tuning
from coview_shared.messages import ViewInfo
from coview_shared.settings import ZoneSettings

_LOOSENESS = 0.1  # a camera that misses the thing looks the same for many classes

Samples = Mapping[int, Mapping[str, Sensed]]


class Model:
    """Changes only mark it as unfitted, so that several in a row cost one `fit`."""

    def __init__(
        self, views: Mapping[str, ViewInfo], settings: ZoneSettings, taught: Taught, recent: Recent
    ) -> None:
        self._views, self._settings, self._taught, self._recent = views, settings, taught, recent
        self.learner = Learner(settings.window, _LOOSENESS, rough=True)
        self.tuning: Tuning | None = None
        self.fitted, self.fits = False, 0
        self._aside: dict[int, Memory] = {}  # those that the learner cannot use, or has yet to
        self._recogniser: tuple[int, Recogniser] | None = None  # with the learner's revision
        self._calibrate_on: Samples | None = None
        self._usual = usual_parameters({})
        self._eyesight: dict[str, Eyesight] = {}

    @property
    def window(self) -> dict[int, Memory]:
        """Oldest first. The learner holds each that it uses, and the rest are set aside."""
        used = {key: s.source for key, s in self.learner.window.items()} if self.fitted else {}
        return dict(sorted((self._aside | used).items()))

    def restore(
        self, window: Mapping[int, Memory], tuning: Tuning | None, calibrated: Samples | None = None
    ) -> None:
        """Start again, as a change of views needs. `calibrated` is as `calibrated_on` gave it."""
        self.learner, self._recogniser = (
            Learner(self._settings.window, _LOOSENESS, rough=True),
            None,
        )
        self._unfit(window)
        self.tuning, self._calibrate_on = tuning, calibrated

    def examples_changed(self, added: Collection[Example], new_classes: Collection[str]) -> None:
        """A sample goes with the example that it resembles, or once it has been taught itself.

        It also goes if it may be of a new class, which it could not be given when it was learnt.
        """
        spans = {(example.start, example.end) for example in added}
        examples = self._taught.chosen() if new_classes and self.window else []
        self._unfit(
            {
                key: memory
                for key, memory in self.window.items()
                if memory.anchor in self._taught.examples
                and not any(start <= memory.time <= end for start, end in spans)
                and not (examples and self._resembled(memory, examples).intersection(new_classes))
            }
        )

    def retune(self, tuning: Tuning) -> None:
        self._unfit(self.window)
        self.tuning = tuning

    def fit(self) -> None:
        examples, window, room = self._taught.chosen(), self.window, self._settings.window
        if self._settings.indicators:
            examples = screened(examples, self._hints(examples, {}), alike(self._views))
            taught = [self._taught.examples[example.key] for example in examples]
            self._eyesight = {v: sight for v in self._views if (sight := Eyesight.of(v, taught))}
        kernels = {
            name: usual_kernel(view, [e.points[name] for e in examples if name in e.points])
            for name, view in self._views.items()
        }
        self._usual = usual_parameters(kernels)
        unlabelled = [
            Unlabelled(m.id, m.anchor or 0, points, source=m)
            for m in window.values()
            if len(points := to_points(m.readings, self._views)) > 1
        ]
        parameters = applied(self._usual, self.tuning, self._views)
        self.learner.fit(parameters, examples, unlabelled[max(0, len(unlabelled) - room) :])
        idle = [item for item in window.items() if item[0] not in self.learner.window]
        self._aside, self.fitted = dict(idle[max(0, len(idle) - room) :]), True
        self.fits += 1

    def judge(
        self,
        readings: Mapping[str, Reading],
        past: Mapping[str, tuple[bool, float]],
        blank: Collection[str],
    ) -> Judgement:
        sample, verdict = to_sample(readings, self._views), Verdict()
        if sample:
            count = self._taught.lessons()
            misses = [out_of_sight(count, count - self._taught.lessons(view)) for view in blank]
            blind = {v: e.blindness(readings[v]) for v, e in self._eyesight.items() if v in sample}
            verdict = self._recognise().judge(sample, past, misses, blind)
        return Judgement(readings, {view: seen.point for view, seen in sample.items()}, verdict)

    def learn(self, memory: Memory, points: Points, label: str) -> bool:
        """Offer the window a sample. Returns whether it was kept."""
        window = self.learner.window
        if kept := self.learner.learn(memory.id, points, label, alike(self._views)):
            source = memory.model_copy(update={"anchor": window[memory.id].anchor})
            window[memory.id] = replace(window[memory.id], source=source)
        return kept

    def take_back(self, keys: Collection[int]) -> None:
        self.learner.unlearn([key for key in dict.fromkeys(keys) if key in self.learner.window])
        self._aside = {key: memory for key, memory in self._aside.items() if key not in keys}

    def recalibrate(self) -> None:
        self._recognise().calibration.follow(self._recent.samples)

    def calibrated_on(self) -> Samples | None:
        """The recent samples as calibration last took them, which may be a few behind."""
        if self.fitted and self._recogniser and self._recogniser[0] == self.learner.revision:
            return self._recogniser[1].calibration.followed
        return self._calibrate_on

    def tuning_job(self) -> Callable[[], Tuning]:
        """It shares nothing that changes, so it may run on another thread."""
        learner, columns = self.learner, self._recognise().calibration.named()
        unlabelled = [sample.points for sample in learner.window.values()]
        named = [
            ({view: seen.point for view, seen in sample.items()}, learner.classes[columns[key]])
            for key, sample in self._recent.samples.items()
            if key in columns
        ]
        examples = list(learner.examples.values())
        return partial(tuned_for, self._usual, examples, unlabelled, named, dict(self._views))

    def _resembled(self, memory: Memory, examples: Collection[Labelled]) -> set[str]:
        """The class of the nearest example in each view."""
        labels = set()
        for view, point in to_points(memory.readings, self._views).items():
            own = (e for e in examples if view in e.points)
            if near := [(squared_distance(point, e.points[view]), e.label) for e in own]:
                labels.add(min(near)[1])
        return labels

    def _unfit(self, window: Mapping[int, Memory]) -> None:
        self._aside, self.fitted, self._calibrate_on = dict(window), False, None

    def _recognise(self) -> Recogniser:
        learner, settings = self.learner, self._settings
        if not self._recogniser or self._recogniser[0] != learner.revision:
            blocked = [self._taught.points(key) for key in sorted(self._taught.blocked)]
            views = {
                name: ViewModel(
                    plain(kernel),
                    habits(self._views[name]),
                    [points[name] for points in blocked if name in points],
                )
                for name, kernel in learner.parameters.kernels.items()
            }
            hints = self._hints(learner.examples.values(), self.window)
            recent = self._recent.samples if self._calibrate_on is None else self._calibrate_on
            made = Recogniser(
                learner, views, hints, recent, settings.strictness, settings.indicators
            )
            self._recogniser, self._calibrate_on = (learner.revision, made), None
        return self._recogniser[1]

    def _hints(
        self, examples: Collection[Labelled], window: Mapping[int, Memory]
    ) -> dict[str, dict[int, Array]]:
        """By view, and then by the keys of `Learner.rows`."""
        known = {e.key: self._taught.examples[e.key].readings for e in examples}
        known |= {-1 - key: memory.readings for key, memory in window.items()}
        return {
            view: {key: to_hints(each[view]) for key, each in known.items() if view in each}
            for view in self._views
        }
