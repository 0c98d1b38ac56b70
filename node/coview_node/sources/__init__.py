"""Where pictures and sound come from."""

from pathlib import Path

from coview_node.media import Source
from coview_node.plugins import load_factory
from coview_shared.settings import ViewSettings, scheme_of

_STREAM = "coview_node.sources.network:NetworkStream"
_BY_SCHEME = {
    "camera": "coview_node.sources.camera:Camera",
    "mic": "coview_node.sources.microphone:Microphone",
    "demo": "coview_node.sources.demo:DemoSensor",
    "file": "coview_node.sources.file:MediaFile",
    "folder": "coview_node.sources.folder:PictureFolder",
} | dict.fromkeys(("rtsp", "rtsps", "http", "https"), _STREAM)


def make_source(settings: ViewSettings) -> Source:
    """Check what can be checked without a sensor. A sensor is opened when it is streamed."""
    scheme = scheme_of(settings.source) or ("folder" if Path(settings.source).is_dir() else "file")
    source: Source = load_factory("source", scheme, _BY_SCHEME)(settings)
    return source
