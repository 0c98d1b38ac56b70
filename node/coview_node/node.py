"""A running node: starts the capture threads, and answers the aggregator."""

import logging
import secrets
import threading
import time

from coview_node.assemble import make_feeds, make_hello, make_views
from coview_node.capture import Describer, Drainer
from coview_node.link import Link
from coview_shared.messages import (
    SECOND,
    Echo,
    Hello,
    Kind,
    LearnEmpty,
    Learnt,
    Message,
    Probe,
    Welcome,
)
from coview_shared.settings import Settings

log = logging.getLogger(__name__)


class Node:
    def __init__(self, settings: Settings, stop: threading.Event) -> None:
        self._settings, self._stop = settings, stop
        self._feeds = make_feeds(settings)
        self._boot = secrets.randbits(32)
        views = make_views(settings, self._feeds, {}, self._boot, settings.home)
        self._link = Link(settings.node.aggregator)
        self._describers = {
            name: Describer(view, self._link.publish, stop) for name, view in views.items()
        }
        began = time.monotonic()
        self._drainers = [
            Drainer(feed, [self._describers[name] for name in feed.views], began, stop)
            for feed in self._feeds
        ]

    def run(self) -> None:
        """Run until stopped, or until every source has ended."""
        threads = [*self._describers.values(), *self._drainers]
        for thread in threads:
            thread.start()
        said: Hello | None = None
        try:
            while not self._stop.is_set() and any(thread.is_alive() for thread in self._drainers):
                if message := self._link.receive(0.2):
                    self._obey(message)
                hello = self._hello()
                if self._link.fresh or (said and hello != said):
                    if self._link.fresh:
                        log.info("connected to %s", self._settings.node.aggregator)
                    self._link.fresh, said = False, hello
                    self._link.send(hello)
        finally:
            self._stop.set()
            deadline = time.monotonic() + 1
            for thread in threads:
                thread.join(max(0, deadline - time.monotonic()))
            self._link.close()

    def _hello(self) -> Hello:
        views = []
        for drainer in self._drainers:
            for name in drainer.feed.views:
                info = self._describers[name].view.info
                if problem := drainer.problem or self._describers[name].problem:
                    info = info.model_copy(update={"problem": problem[:500]})
                views.append(info)
        return make_hello(self._settings.node.name, self._boot, views)

    def _obey(self, message: Message) -> None:
        match message:
            case Probe():
                stamp = time.monotonic_ns() // 1000
                self._link.send(Echo(boot=self._boot, sent=message.sent, stamp=stamp))
            case Welcome():
                self._adopt(message.kinds)
                self._link.publish_to(message.port)
                for describer in self._describers.values():
                    describer.view.refresh()
            case LearnEmpty() if message.view in self._describers:
                describer = self._describers[message.view]
                with describer.busy:
                    problem = describer.view.learn_empty(
                        message.start / SECOND, message.end / SECOND
                    )
                self._link.send(
                    Learnt(
                        boot=self._boot, request=message.request, view=message.view, problem=problem
                    )
                )

    def _adopt(self, kinds: dict[str, Kind]) -> None:
        """The aggregator decides each zone's kind. Changed views start over under a new boot id."""
        infos = [describer.view.info for describer in self._describers.values()]
        if all(kinds.get(info.zone, info.kind) == info.kind for info in infos):
            return
        self._boot = secrets.randbits(32)
        views = make_views(self._settings, self._feeds, kinds, self._boot, self._settings.home)
        for name, view in views.items():
            self._describers[name].view = view
