"""The one way by which a zone's examples change: checked, stored, and only then put to use."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager

from coview.teaching import ignoring, rules
from coview.teaching.store import Store
from coview.teaching.undo_history import Change, Examples, UndoHistory
from coview.teaching.zones import EditableZones
from coview.types.entries import Restored, Revised
from coview.types.examples import Example, Memory, Reading
from coview.types.relabelling import Relabelled
from coview.zone.cautions import cautions
from coview_shared.errors import InputError
from coview_shared.messages import ViewInfo
from coview_shared.wording import counted


class Ledger:
    """Any thread may call it. Edits of one zone take turns, and those of others do not wait."""

    def __init__(
        self,
        store: Store,
        zones: EditableZones,
        thumbnails_mb: float = 0,
        relabel: Callable[[Relabelled], None] = lambda edit: None,
    ) -> None:
        """`thumbnails_mb` is the room for pictures that an undo or redo brings back.

        `relabel` is told of each edit that changes the labels of the past.
        """
        self._relabel = relabel
        self._store, self._zones, self._room = store, zones, round(thumbnails_mb * 2**20)
        self.changes = UndoHistory()
        self._turns: dict[str, AbstractContextManager[object]] = {}
        self._sizes: dict[str, Counter[str]] = {}  # by zone: its examples, by label

    def turn(self, zone: str) -> AbstractContextManager[object]:
        """While it is held, nobody else changes the zone."""
        rules.check_zone(zone, self._zones.names())
        return self._turns.setdefault(zone, threading.RLock())

    def add(
        self,
        zone: str,
        verb: str,
        lessons: Sequence[Sequence[Example]],
        views: Sequence[ViewInfo] = (),
        doubts: tuple[Memory, ...] = (),
        ignored: Collection[str] = (),
        sensed: bool = False,
    ) -> Change:
        """The one door for new examples. `views` made them, and `doubts` are answered by them.

        Those of their classes that are new to the zone may come `ignored`. If the zone `sensed`
        them itself, its nodes keep their frames.
        """
        new = [example for lesson in lessons for example in lesson]
        with self.turn(zone):
            known = self._zones.recall(zone, examples=False)
            own = {view.name: view for view in (*self._store.views(zone), *known.views)}
            given = {view.name: view.model_copy(update={"zone": zone}) for view in views}
            rules.check_views(own, own | given)
            kept = own or given  # a zone with views of its own may have forgotten these
            sizes = rules.admit(new, self._size(zone), [*views, *own.values()])
            ignored = ignoring.after_teaching(known.ignored, self._size(zone), sizes, ignored)
            besides = Revised(
                zone=zone,
                dismissed=tuple(doubt.id for doubt in doubts),
                ignored=None if ignored == known.ignored else ignored,
            )
            with self._store.transaction():
                pictures = self._pictures(zone, (m.time for m in known.memories if m.is_doubt))
                added = self._store.add(zone, lessons, [*kept.values()])
                self._store.revise(besides)
                self._store.add_footage(zone, {_footage_key(e) for e in new if sensed or e.file})
            self._sizes[zone] = sizes
            if given and not own:
                self._zones.revise(self._store.restore(zone))
            else:
                self._zones.revise(besides.model_copy(update={"added": added}))
            change = Change(zone, f"{verb} {_classes(new)}", {}, {e.id: e for e in added}, doubts)
            change.open_doubts = tuple(m for m in known.memories if m.is_doubt and m not in doubts)
            change.views, change.pictures = () if own else tuple(given.values()), pictures
            if not views:  # what was made elsewhere was checked there
                change.cautions = cautions(added, self._zones.recall(zone))
            self.changes.add(change)
        return change

    def alter(self, zone: str, verb: str, before: Examples, after: Examples) -> Change:
        """Rename or remove examples."""
        with self.turn(zone):
            what, count = _classes(before.values()), len(before)
            if count < self._size(zone)[what]:
                what = f"{counted(count, 'example')} of {what}"
            change = Change(zone, f"{verb} {what}", before, after)
            self._carry_out(change, forward=True)
            self.changes.add(change)
        return change

    def dismiss(self, zone: str, doubt: Memory) -> Change:
        with self.turn(zone):
            change = Change(zone, "dismissing a doubt", {}, {}, (doubt,))
            self._carry_out(change, forward=True)
            self.changes.add(change)
        return change

    def note(self, zone: str, what: str, flip: Callable[[], None]) -> Change:
        """For what nodes have done. `flip` has them undo it, or do it again."""
        self.changes.add(change := Change(zone, what, {}, {}, elsewhere=flip))
        return change

    def amend(self, change: Revised) -> None:
        """For what touches no example, and cannot be undone: views, marks, the kind."""
        with self.turn(change.zone):
            self._store.revise(change)
            self._zones.revise(change)

    def replace_readings(self, view: ViewInfo, readings: Mapping[int, Reading]) -> None:
        """A view has described its part of these examples again."""
        with self.turn(zone := view.zone):
            renewed = tuple(
                example.model_copy(update={"readings": example.readings | {view.name: reading}})
                for example in self._zones.recall(zone).examples
                if (reading := readings.get(example.id)) and rules.may_have(example.label, view)
            )
            rules.check_examples(renewed, [view])
            if renewed:
                self._store.replace_readings(view, {e.id: readings[e.id] for e in renewed})
                self._zones.revise(Revised(zone=zone, added=renewed))

    def take_back_readings(self, view: ViewInfo) -> None:
        """If it has gone back to the settings that examples were taught with."""
        if readings := self._store.first_readings(view):
            self.replace_readings(view, readings)

    def flip(self, key: str | None, zone: str | None, redo: bool) -> Change:
        """Undo or redo the change with this id, or else the last."""
        with self.turn(zone := self.changes.find(key, zone, undone=redo).zone):
            change = self.changes.find(key, zone, undone=redo)  # another may have been quicker
            expected = change.before if redo else change.after
            if self._store.labels(change.touched) != {k: e.label for k, e in expected.items()}:
                other = self.changes.in_the_way_of(change)
                raise InputError(
                    f"cannot {'redo' if redo else 'undo'} {change.what}: its examples have since "
                    f"changed{f', by change {other.id} ({other.what})' if other else ''}"
                )
            if change.elsewhere:
                change.elsewhere()
            else:
                self._carry_out(change, forward=redo)
            change.cautions = []
            self.changes.flip(change)
        return change

    def erase(self, zone: str) -> list[int]:
        """Examples that were removed can no longer come back, so their frames go. Gives them."""
        with self.turn(zone):
            touched = {example.id for example in self.changes.examples(zone)}
            gone = touched - self._store.labels(touched).keys()
            self.changes.drop_those_of(zone, gone)
        return sorted(gone)

    def footage(self, zone: str) -> tuple[set[float], set[float]]:
        """What was kept for this store: that which is still needed, and that which is spent.

        A lesson's frames are known by its start, and the copy of a file by its examples' time.
        """
        with self.turn(zone):
            if not (kept := set(self._store.footage(zone))):
                return set(), set()
            examples = (*self._zones.recall(zone).examples, *self.changes.examples(zone))
            needed = set(map(_footage_key, examples))
        return kept & needed, kept - needed

    def remember(self, zone: str) -> None:
        """Save what the stream taught. In its turn, it cannot bring back what an edit removed."""
        with self.turn(zone):
            self._store.remember(self._zones.recall(zone, examples=False))

    def _carry_out(self, change: Change, forward: bool) -> None:
        zone = change.zone
        old, new = (change.before, change.after) if forward else (change.after, change.before)
        known = self._zones.recall(zone, examples=False)
        rules.check_labels((new[key] for key in new.keys() & old.keys()), known.views)
        sizes = self._resized(zone, old.values(), new.values())
        edits, besides = _edits(zone, old, new), self._doubts_after(change, known, forward)
        ignored = ignoring.after_renaming(known.ignored, old, new, self._size(zone), sizes)
        if ignored != known.ignored:
            besides["ignored"] = ignored
        if change.views and not sizes:
            besides["dropped_views"] = tuple(view.name for view in change.views)
        edits[0] = edits[0].model_copy(update=besides)
        with self._store.transaction():
            times = [old[key].time for key in old.keys() - new.keys()]
            times += (memory.time for memory in known.memories if memory.is_doubt)
            pictures = change.pictures | self._pictures(zone, times)
            leaving = self._store.first_rows(old.keys() - new.keys())
            for edit in edits:
                self._store.revise(edit)
            self._store.put_back(change.first_rows)
            if views_return := bool(change.views and new and not known.views):
                self._store.save_views(zone, change.views)
            wanted = {e.time for e in new.values()} | {doubt.time for doubt in edits[0].reopened}
            if coming := {time: pictures[time] for time in wanted & pictures.keys()}:
                self._store.add_thumbnails(zone, coming, self._room)
        self._relabel(_relabelled(change, forward, self._size(zone), sizes))
        self._sizes[zone], change.pictures, change.first_rows = sizes, pictures, leaving
        for news in [self._store.restore(zone)] if views_return else edits:
            self._zones.revise(news)

    def _doubts_after(self, change: Change, known: Restored, forward: bool) -> dict[str, object]:
        """Fields of the revision. Doubts are known by time, as a reopened one may be renumbered."""
        now_open = {memory.time: memory for memory in known.memories if memory.is_doubt}
        if forward:
            answered = [now_open.pop(d.time) for d in change.doubts if d.time in now_open]
            change.open_doubts = tuple(now_open.values())
            return {"dismissed": tuple(doubt.id for doubt in answered)}
        spared = now_open.keys() | self.changes.answered_doubts(change.zone)
        settled = (doubt for doubt in change.open_doubts if doubt.time not in spared)
        return {"reopened": (*change.doubts, *settled)}

    def _pictures(self, zone: str, times: Iterable[float]) -> dict[float, bytes]:
        return {time: jpeg for time in times if (jpeg := self._store.thumbnail(zone, time))}

    def _size(self, zone: str) -> Counter[str]:
        if zone not in self._sizes:
            self._sizes[zone] = self._store.sizes(zone)
        return self._sizes[zone]

    def _resized(self, zone: str, old: Iterable[Example], new: Iterable[Example]) -> Counter[str]:
        before = self._size(zone)
        after = before + Counter(e.label for e in new) - Counter(e.label for e in old)
        rules.check_size(before, after)
        return after


def _footage_key(example: Example) -> float:
    return example.time if example.file else example.start


def _edits(zone: str, old: Examples, new: Examples) -> list[Revised]:
    renamed: dict[str, list[int]] = {}
    for key in sorted(old.keys() & new.keys()):
        renamed.setdefault(new[key].label, []).append(key)
    added = tuple(new[key] for key in sorted(new.keys() - old.keys()))
    return [
        Revised(zone=zone, renamed=tuple(keys), to=label) for label, keys in renamed.items()
    ] or [Revised(zone=zone, added=added, removed=tuple(sorted(old.keys() - new.keys())))]


def _relabelled(change: Change, forward: bool, had: Counter[str], has: Counter[str]) -> Relabelled:
    """`had` and `has` count the zone's examples by label."""
    old, new = (change.before, change.after) if forward else (change.after, change.before)
    pairs = {
        (e.label, change.after[key].label)
        for key, e in change.before.items()
        if key in change.after
    }
    return Relabelled(
        change.zone,
        dict.fromkeys(e.time for e in old.values()) | {e.time: e.label for e in new.values()},
        {was: name for was, name in pairs if not (forward and was in has)},
        change.id,
        merged=any(name in had for _, name in pairs),
        undone=not forward,
    )


def _classes(examples: Iterable[Example]) -> str:
    labels = {example.label for example in examples}
    return min(labels) if len(labels) == 1 else f"{len(labels)} classes"
