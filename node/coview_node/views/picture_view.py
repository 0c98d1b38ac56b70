"""What every view of pictures does: notice that its camera has frozen.

It then flags itself as dark, and so has no say, not even that the zone is empty.
"""

from coview_node.media import Frame, Picture, Repeat
from coview_node.views.liveness import Liveness
from coview_node.views.view import View
from coview_shared.messages import ViewInfo

_FROZEN = "its picture is frozen: even the sensor's noise has stopped. Restart the camera."


class PictureView(View):
    def __init__(self, info: ViewInfo, boot: int, index: int, rate: float) -> None:
        super().__init__(info, boot, index, rate)
        self._liveness = Liveness()

    @property
    def info(self) -> ViewInfo:
        if self._liveness.frozen:
            return self._info.model_copy(update={"problem": _FROZEN})
        return self._info

    def _has_frozen(self, frame: Frame, picture: Picture) -> bool:
        if isinstance(frame, Repeat):  # nor do the few frames between these show the usual noise
            self._liveness = Liveness()
        return self._liveness.has_frozen(picture, frame.time)
