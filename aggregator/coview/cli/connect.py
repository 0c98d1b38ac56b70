"""How a command gets at what was taught: through the aggregator if it runs, else in the store."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from coview.client import Client
from coview.teaching.catalogue import Catalogue
from coview.teaching.home import HomeInUse, HomeLock
from coview.teaching.store import FILE_NAME, Store
from coview.types.reports import ChangeReport
from coview.types.requests import ForgetView, Rename, Resolve, Selection
from coview.web.access import TOKEN_FILE
from coview_shared.errors import InputError
from coview_shared.settings import default_home
from coview_shared.tables import read_text


class Remote(Client):
    """A client that takes whole requests, as a catalogue does."""

    def change(self, request: Selection | Resolve | ForgetView) -> ChangeReport:
        return self._change(_ROUTES[type(request)], request)


class Local(Catalogue):
    def change(self, request: Selection | Resolve | ForgetView) -> ChangeReport:
        report: ChangeReport = getattr(self, _ROUTES[type(request)].replace("-", "_"))(request)
        return report


_ROUTES = {Selection: "forget", Rename: "rename", Resolve: "resolve", ForgetView: "forget-view"}


@contextmanager
def connect(home: Path | None, create: bool = False) -> Iterator[Local | Remote]:
    folder = home or default_home()
    if not (create or (folder / FILE_NAME).exists()):
        raise InputError(
            f"no aggregator has run in {folder}. Start one with `coview up`, or give --home."
        )
    try:
        lock = HomeLock(folder)
    except HomeInUse as in_use:
        if not in_use.url:
            raise InputError("the aggregator is still starting. Try again in a moment.") from None
        token = folder / TOKEN_FILE
        yield Remote(in_use.url, read_text(token).strip() if token.exists() else None)
        return
    with lock, closing(Store(folder / FILE_NAME)) as store:
        yield Local(store)


def running(home: Path | None) -> Remote:
    with connect(home) as connected:
        if isinstance(connected, Remote):
            return connected
    raise InputError(
        f"no aggregator is running in {home or default_home()}. Start one with `coview up`."
    )
