"""The `appearance` descriptor: gradient and colour statistics. It needs no training."""

from coview_node.descriptors import PictureDescriptor
from coview_node.descriptors.figure import FigureAppearance
from coview_node.descriptors.scene import SceneAppearance
from coview_node.descriptors.scene_contrast import SceneContrast
from coview_node.descriptors.thing import ThingAppearance
from coview_shared.settings import ViewSettings


def appearance(settings: ViewSettings) -> PictureDescriptor:
    """A thing may lie anywhere and any way round. In a fixed scene, place is what matters."""
    if settings.focus == "frame":
        return SceneAppearance() if settings.edition == 1 else SceneContrast()
    return ThingAppearance() if settings.edition == 1 else FigureAppearance()
