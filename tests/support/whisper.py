"""A small Whisper with random weights."""

import numpy as np
import onnx

from coview_node.models.whisper import convert

DEPTH = 2


def whisper_weights(seed=0, width=192):
    layers = {"conv1": (width, 80, 3), "conv2": (width, width, 3), "layer_norm": (width,)}
    for name in (f"layers.{layer}" for layer in range(DEPTH)):
        layers |= {f"{name}.self_attn.{p}_proj": (width, width) for p in ("q", "k", "v", "out")}
        layers |= {f"{name}.fc1": (96, width), f"{name}.fc2": (width, 96)}
        layers |= {f"{name}.{part}_layer_norm": (width,) for part in ("self_attn", "final")}
    shapes = {"embed_positions.weight": (60, width)}
    for name, shape in layers.items():
        shapes[f"{name}.weight"] = shape
        if not name.endswith("k_proj"):
            shapes[f"{name}.bias"] = shape[:1]
    rng = np.random.RandomState(seed)  # its stream is the same in every release
    return {
        f"model.encoder.{name}": rng.normal("norm.weight" in name, 0.08, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def write_whisper(path, **how):
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(convert(whisper_weights(**how)), path)
    return path
