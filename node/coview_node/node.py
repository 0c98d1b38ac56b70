"""A running node: starts the capture threads, and answers the aggregator."""

import logging
import secrets
import threading
import time
from pathlib import Path

from coview_node.assemble import make_hello, make_recipe, make_view, make_view_groups, make_views
from coview_node.capture import Describer, SourceReader
from coview_node.lessons.clip import medium_of
from coview_node.lessons.footage import Footage
from coview_node.lessons.keeper import Keeper
from coview_node.lessons.shelf import Shelf
from coview_node.link import Link
from coview_node.previews import Previews
from coview_node.recorder import NodeRecorder
from coview_node.saved_regions import save_region, with_saved_regions
from coview_node.views.view import View
from coview_shared.messages import (
    EDITION,
    SECOND,
    Describe,
    Echo,
    Hello,
    Keep,
    Kind,
    LearnEmpty,
    Learnt,
    Look,
    Message,
    Preview,
    Probe,
    Rehearse,
    SetRoi,
    Tidy,
    ViewInfo,
    Welcome,
)
from coview_shared.settings import Settings
from coview_shared.watchdog import Watchdog

_MOST_HUNG = 2

log = logging.getLogger(__name__)


class Hung(Exception):
    """Threads are stuck in drivers, which only a new process will cure."""


class Node:
    def __init__(
        self, settings: Settings, stop: threading.Event, record: Path | None = None
    ) -> None:
        self._settings, self._stop = settings, stop
        self._groups = make_view_groups(settings)
        self._hung: list[SourceReader] = []
        self._slowdown = 1.0
        self._kinds: dict[str, Kind] = {}
        self._taught: dict[str, tuple[str, ...]] = {}
        self._newest = EDITION
        self._boot, self._effective_settings = secrets.randbits(32), with_saved_regions(settings)
        views = self._make_views()
        self._link = Link(settings)
        self._recorder = NodeRecorder(record, settings)
        self._describers = {
            name: Describer(view, self._recorder.recording_before(self._link.publish), stop)
            for name, view in views.items()
        }
        self._equip_describers()
        self._keeper = Keeper(Shelf(settings.home, settings.node.lessons_mb), self._unused_view)
        began = time.monotonic()
        self._readers = [
            SourceReader(group, [self._describers[name] for name in group.views], began, stop)
            for group in self._groups
        ]

    def run(self) -> None:
        """Run until stopped, or until every source has ended."""
        threads = [*self._describers.values(), *self._readers]
        self._recorder.update(self._hello())
        for thread in threads:
            thread.start()
        said: Hello | None = None
        watchdog = Watchdog()
        try:
            while not self._stop.is_set() and any(thread.is_alive() for thread in self._readers):
                if message := self._link.receive(0.02 if self._keeper.busy else 0.2):
                    self._obey(message)
                for reply in self._keeper.replies():
                    self._link.send(reply)
                self._replace_hung()
                watchdog.feed()
                self._recorder.update(hello := self._hello())
                if self._link.owes_hello or (said and hello != said):
                    self._link.owes_hello, said = False, hello
                    self._link.send(hello)
        finally:
            self._stop.set()
            deadline = time.monotonic() + 1
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
            self._keeper.close()
            self._link.close()
            self._recorder.close()

    def _replace_hung(self) -> None:
        for index, reader in enumerate(self._readers):
            if reader.hangs:
                self._hung = [thread for thread in self._hung if thread.is_alive()] + [reader]
                self._readers[index] = reader.successor()
                self._readers[index].start()
        if len(self._hung) > _MOST_HUNG or any(d.hangs for d in self._describers.values()):
            raise Hung

    def _pace(self, strained: bool) -> None:
        """Back off quickly, and come back gently."""
        before = self._slowdown
        self._slowdown = min(10, before * 1.7) if strained else max(1, before / 1.25)
        if (before > 1) != (self._slowdown > 1):
            log.info("the link is slow; sending less" if strained else "back at the full rate")
        for describer in self._describers.values():
            describer.view.slowdown = self._slowdown

    def _hello(self) -> Hello:
        views = []
        for reader in self._readers:
            for name in reader.group.views:
                describer = self._describers[name]
                info, roi = describer.view.info, self._effective_settings.views[name].roi
                problem = (reader.problem or describer.problem or info.problem)[:500]
                views.append(
                    info.model_copy(
                        update={
                            "problem": problem,
                            "previews": bool(describer.previews),
                            "roi": roi,
                            "keeps": bool(describer.footage),
                        }
                    )
                )
        return make_hello(self._settings.node.name, self._boot, views)

    def _obey(self, message: Message) -> None:
        match message:
            case Probe():
                stamp = time.monotonic_ns() // 1000
                self._link.send(Echo(boot=self._boot, sent=message.sent, stamp=stamp))
                self._recorder.record_probe(message.sent)
                self._pace(message.strained)
            case Welcome():
                self._adopt(message)
                self._link.publish_to(message.port)
                for describer in self._describers.values():
                    describer.view.refresh()
            case LearnEmpty() if message.view in self._describers:
                describer = self._describers[message.view]
                span = (message.start / SECOND, message.end / SECOND)
                with describer.busy:
                    problem = describer.view.learn_empty(*span)
                if describer.footage and not problem:
                    describer.footage.learn_empty(*span)
                self._confirm(message, problem)
            case Look() if message.view in self._describers:
                self._link.send(self._preview(message))
            case SetRoi() if message.view in self._describers:
                self._confirm(message, problem := self._set_region(message))
                if not problem:
                    self._start_over()
            case Keep() | Tidy() | Describe() | Rehearse() if message.view in self._describers:
                describer = self._describers[message.view]
                if describer.footage:
                    self._keeper.take(message, self._boot, describer.view.info, describer.footage)

    def _confirm(self, order: LearnEmpty | SetRoi, problem: str) -> None:
        self._link.send(
            Learnt(boot=self._boot, request=order.request, view=order.view, problem=problem)
        )

    def _preview(self, order: Look) -> Preview:
        describer, jpeg = self._describers[order.view], b""
        if previews := describer.previews:
            jpeg = (
                previews.thumbnail(order.stamp / SECOND)
                if order.stamp
                else previews.whole(time.monotonic())
            )
        focus = describer.view.focus_box if jpeg else None
        return Preview(boot=self._boot, request=order.request, jpeg=jpeg, focus=focus)

    def _set_region(self, order: SetRoi) -> str:
        if not self._describers[order.view].previews:
            return "its node does not allow previews"
        try:
            save_region(self._settings, order.view, order.roi)
        except OSError as error:
            return f"it cannot be saved: {error.strerror}"
        return ""

    def _adopt(self, welcome: Welcome) -> None:
        """The aggregator decides each zone's kind, and its examples decide each view's edition."""
        infos = [describer.view.info for describer in self._describers.values()]
        newest = min(max(welcome.edition, 1), EDITION)
        news = (welcome.taught, newest) != (self._taught, self._newest)
        self._kinds, self._taught, self._newest = welcome.kinds, welcome.taught, newest
        if any(welcome.kinds.get(info.zone, info.kind) != info.kind for info in infos):
            self._start_over()
        elif news and not all(map(self._is_settled, infos)):
            made = self._make_views()
            if any(made[info.name].info.fingerprint != info.fingerprint for info in infos):
                self._start_over()

    def _is_settled(self, info: ViewInfo) -> bool:
        """Whether no other edition need be tried, which would load its model again."""
        usable = info.fingerprint in (self._taught.get(info.name) or [info.fingerprint])
        return usable and not info.outdated and self._newest == EDITION

    def _start_over(self) -> None:
        """Under a new boot id, so that no old observation is taken for a changed view's."""
        self._boot, self._effective_settings = (
            secrets.randbits(32),
            with_saved_regions(self._settings),
        )
        for name, view in self._make_views().items():
            self._describers[name].view = view
        self._equip_describers()

    def _make_views(self) -> dict[str, View]:
        return make_views(
            self._effective_settings,
            self._groups,
            self._kinds,
            self._boot,
            self._settings.home,
            self._taught,
            self._newest,
        )

    def _unused_view(self, name: str, kind: Kind, descriptor: str | None) -> View:
        """It loads and saves no background."""
        settings, running = self._effective_settings, self._describers[name].view.info
        view = settings.views[name].model_copy(
            update={"descriptor": descriptor} if descriptor else {}
        )
        recipe = make_recipe(
            settings.model_copy(update={"views": {name: view}}),
            name,
            (running.sense,),
            {running.zone: kind},
            self._taught.get(name, ()),
            self._newest,
        )
        return make_view(recipe)

    def _equip_describers(self) -> None:
        for name, describer in self._describers.items():
            if self._settings.node.lessons_mb:
                describer.footage = Footage(medium_of(describer.view.info))
            if self._settings.node.previews and describer.view.info.sense == "pictures":
                describer.previews = Previews(self._effective_settings.views[name])
