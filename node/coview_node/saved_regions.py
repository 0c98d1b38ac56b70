"""Regions of interest that were drawn in the console, kept between runs."""

import hashlib
import json
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from coview_shared.errors import InputError, first_fault
from coview_shared.messages import Box, Frozen
from coview_shared.settings import Settings
from coview_shared.tables import read_text


class _SavedRegion(Frozen):
    format: Literal[1] = 1
    roi: Box


def with_saved_regions(settings: Settings) -> Settings:
    views = dict(settings.views)
    for name, view in settings.views.items():
        if (file := _file(settings, name)).exists():
            try:
                views[name] = view.model_copy(
                    update={"roi": _SavedRegion.model_validate_json(read_text(file)).roi}
                )
            except ValidationError as error:
                raise InputError(
                    f"{file}: {first_fault(error)}. Delete it, and draw it again."
                ) from None
    return settings.model_copy(update={"views": views})


def save_region(settings: Settings, view: str, roi: Box | None) -> None:
    """None goes back to the configured one."""
    file = _file(settings, view)
    if roi is None:
        file.unlink(missing_ok=True)
        return
    file.parent.mkdir(parents=True, exist_ok=True)
    file.with_suffix(".draft").write_text(_SavedRegion(roi=roi).model_dump_json())
    file.with_suffix(".draft").replace(file)


def _file(settings: Settings, name: str) -> Path:
    """A change of source, rotation or `roi` in the configuration sets a saved region aside."""
    view = settings.views[name]
    key = json.dumps([view.source, view.rotation, [float(share) for share in view.roi]])
    return (
        settings.home / "regions" / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.json"
    )
