"""ONNX models of pictures and of sound: reading and running them, and fetching the defaults."""

from pathlib import Path

from coview_node.media import Sense


def default_model(home: Path, sense: Sense = "pictures") -> Path:
    return home / "models" / ("whisper-tiny.onnx" if sense == "sound" else "dinov2-small.onnx")


def int8_model(home: Path) -> Path:
    """The default model for pictures, in a quicker form that has other numbers."""
    return home / "models" / "dinov2-small-int8.onnx"
