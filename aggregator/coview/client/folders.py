"""`Client.teach_folder`, which alone among the client's methods starts a node."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from coview.teaching.folder_teaching import new_examples, what_is_known
from coview.teaching.transfer import pack_examples
from coview.types.reports import ChangeReport
from coview_shared.settings import default_home

if TYPE_CHECKING:
    from coview.client import Client


def teach_folder(
    client: "Client",
    folder: Path,
    zone: str | None,
    views: Sequence[str],
    settings: Sequence[str],
    home: Path | str | None,
) -> ChangeReport:
    zones = [each.name for each in client.status().zones]
    known = what_is_known(zone, zones, client.export_examples, views)
    place = Path(home or default_home())
    new = new_examples(folder, known, place, views, (), settings, client.preview)
    return client.import_examples(pack_examples(new))
