"""What a person could do about a null label."""

from collections.abc import Mapping

from coview.recognise.answers import Answer
from coview.recognise.verdict import Judgement
from coview_shared.hints import Hints
from coview_shared.messages import Kind, ViewInfo

HOW_TO_TEACH = "Nothing is taught yet. Show something, and run `coview teach LABEL`."
_UNKNOWN = "This is unlike anything taught. If it should be known, run `coview teach LABEL`."
_NEW_LIGHT = "This light was never taught. Teach each state in it: `coview teach LABEL`."


def advise(
    answer: Answer, seen: Judgement, views: Mapping[str, ViewInfo], kind: Kind, taught: bool
) -> str:
    if not taught:
        return HOW_TO_TEACH
    if not answer.refused:
        return ""
    cameras = all(views[view].sense == "pictures" for view in seen.points)
    relit = cameras and seen.verdict.oddest == Hints._fields.index("level")
    return _NEW_LIGHT if relit and kind == "states" else _UNKNOWN
