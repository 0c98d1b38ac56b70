"""ONNX image models: reading and running any, and fetching the default."""

from pathlib import Path


def default_model(home: Path) -> Path:
    return home / "models/dinov2-small.onnx"
