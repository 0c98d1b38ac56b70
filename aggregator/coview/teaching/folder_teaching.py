"""Teaches a folder to a zone, through a running aggregator or in the store."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence, Sized
from contextlib import suppress
from pathlib import Path
from typing import Any

from coview.teaching.folder_examples import to_examples
from coview.teaching.folder_items import Progress, describe_folder
from coview.teaching.folder_layout import Folder, read_folder
from coview.teaching.transfer import unpack_examples
from coview.types.entries import Restored
from coview.types.examples import Example
from coview.types.requests import pick_zone
from coview_shared.configure import configure, nearest
from coview_shared.errors import InputError
from coview_shared.jobs import Sense
from coview_shared.messages import ViewInfo
from coview_shared.names import DEFAULT_ZONE, check_name
from coview_shared.settings import Settings

_USUAL_NAMES: dict[Sense, str] = {"pictures": "cam", "sound": "mic"}

log = logging.getLogger(__name__)


def what_is_known(
    zone: str | None, zones: Collection[str], export: Callable[[str], bytes], views: Sized
) -> Restored:
    """A zone that has never run may be taught too, if its `views` are named."""
    if zones and not (views and zone and zone not in zones):
        return unpack_examples(export(pick_zone(zone, zones)))
    return Restored(zone=check_name(zone or DEFAULT_ZONE))


def new_examples(
    path: Path,
    known: Restored,
    home: Path,
    views: Sequence[str] = (),
    kinds: Sequence[str] = (),
    changes: Sequence[str] = (),
    preview: Callable[[str, str], bytes] | None = None,
    progress: Progress | None = None,
) -> Restored:
    """The examples that the folder adds to what a zone knows, with the views that made them.

    Without `views`, files in no view's folder go to every view that can describe them.
    """
    own = {view.name: view for view in known.views}
    for name in views:
        if own and name not in own:
            raise InputError(f"no view is named {name!r}. {nearest(name, own)}")
    folder = read_folder(path, views or own)
    if not (names := folder.views or views or list(own)):
        raise InputError(
            f"no view of zone {known.zone} is known in {home}. Start `coview up` first, or say "
            "what the view will be: --view NAME, with the --kind and --set that it will run with."
        )
    infos = {name: own[name] for name in names if name in own}
    senses = {name: infos[name].sense for name in infos} or senses_of(folder, names)
    if fitting := [n for n in names if _takes_files(folder, n, senses[n], infos.get(n))]:
        names = fitting
    elif infos:
        wants = (f"{v.name} needs {_need(v)}" for v in infos.values())
        raise InputError(f"{path}: it has nothing for these views: {', '.join(wants)}")
    previews = {}
    for name in names:
        if preview and name in infos and infos[name].previews:
            with suppress(InputError):
                previews[name] = preview(name, known.zone)
    made, items = describe_folder(
        folder,
        _as_running(_for(names, settings_for(senses, kinds, changes, home)), known.zone, infos),
        progress,
        senses=senses,
        required={name: info.fingerprint for name, info in infos.items()},
        previews=previews,
        saved=bool(infos),
    )
    if not infos:
        for view in made:
            log.info(
                "view %s has not run here yet. It can use these examples if it runs with "
                "--kind %s, descriptor=%s and the other settings that were given now.",
                *(view.name, view.kind, view.layout.name),
            )
    had = {mark for example in known.examples for mark in _marks(example)}
    examples = [example for example in to_examples(items) if not _marks(example) <= had]
    return Restored(zone=known.zone, views=tuple(made), examples=tuple(examples))


def senses_of(folder: Folder, names: Collection[str] = ()) -> dict[str, Sense]:
    """For views of which only the names are known, or not even those."""
    if names := names or folder.views:
        return {name: _commonest_sense(folder, name) for name in names}
    found = {file.sense for file in folder.files[None]}
    return {name: sense for sense, name in _USUAL_NAMES.items() if sense in found}


def settings_for(
    names: Collection[str], kinds: Sequence[str], changes: Sequence[str], home: Path | None
) -> Settings:
    """Of views whose sources are never opened."""
    return configure(None, [f"{name}=folder:" for name in names], changes, kinds, home)


def _commonest_sense(folder: Folder, view: str) -> Sense:
    senses = [file.sense for file in folder.of(view)]
    return "sound" if 2 * senses.count("sound") > len(senses) else "pictures"


def _need(view: ViewInfo) -> str:
    return "movement" if view.events and view.sense == "pictures" else view.sense


def _takes_files(folder: Folder, name: str, sense: Sense, view: ViewInfo | None) -> bool:
    return any(file.sense == (_need(view) if view else sense) for file in folder.of(name))


def _for(names: Collection[str], settings: Settings) -> Settings:
    return settings.model_copy(update={"views": {name: settings.views[name] for name in names}})


def _as_running(settings: Settings, zone: str, infos: Mapping[str, ViewInfo]) -> Settings:
    """Each view's settings, as far as it tells them. What was given comes first."""
    views, own = {}, settings.zone(zone)
    for name, view in settings.views.items():
        told: dict[str, Any] = {}
        if info := infos.get(name):
            told = {"descriptor": info.layout.name, "focus": info.focus, "roi": info.roi}
            if info.sense == "sound":
                told["sound"] = "events" if info.events else "steady"
            if "kind" in own.model_fields_set and own.kind != info.kind:
                raise InputError(f"--kind {own.kind}: {zone} is a zone of {info.kind}")
            own = own.model_copy(update={"kind": info.kind})
        told = {key: value for key, value in told.items() if key not in view.model_fields_set}
        views[name] = view.model_copy(update=told | {"zone": zone})
    return settings.model_copy(update={"views": views, "zones": {zone: own}})


def _marks(example: Example) -> set[tuple[float, str, str]]:
    """The descriptors are left out, since they change a little with the view's empty scene."""
    return {(example.time, view, each.fingerprint) for view, each in example.readings.items()}
