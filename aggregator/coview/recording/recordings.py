"""Recordings as a tape."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from coview.recording.joining import joined_tape
from coview.recording.merging import merged_tape
from coview.recording.node_clock import NodeClock
from coview.recording.survey import Survey
from coview.recording.tape import Tape, without_gaps
from coview_shared.messages import SECOND
from coview_shared.recording import Damaged

log = logging.getLogger(__name__)


def recording_tape(paths: Sequence[Path]) -> tuple[Tape, set[str]]:
    """An aggregator's files play in turn, and nodes' beside them. Also returns their zones."""
    surveys = sorted(_readable(paths), key=lambda s: (s.start, s.end))
    zones = {zone for survey in surveys for zone in survey.zones}
    nodes = [survey for survey in surveys if survey.by_node]
    runs = [survey for survey in surveys if not survey.by_node]
    if nodes:
        return joined_tape(runs, nodes) if runs else merged_tape(nodes), zones
    start, end = surveys[0].start, max(survey.end for survey in surveys)
    entries = chain.from_iterable(without_gaps(survey.entries()) for survey in surveys)
    views = frozenset(name for survey in surveys for _, name in survey.views)
    return Tape(entries, start, (end - start) / SECOND, views, frozenset(zones)), zones


def _readable(paths: Sequence[Path]) -> list[Survey]:
    """A file of which a power cut has left nothing does not keep the others from playing."""
    surveys, lost = [], []
    for path in paths:
        try:
            survey = Survey(path).read()
            if survey.by_node:
                NodeClock(survey)  # it may have ended before it noted the time
            surveys.append(survey)
        except Damaged as error:
            lost.append(error)
    if not surveys:
        raise lost[0]
    for damage in (*lost, *(survey.damage for survey in surveys if survey.damage)):
        log.warning("%s", damage)
    return surveys
