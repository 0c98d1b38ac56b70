"""Writes DINOv2's weights, as Hugging Face keeps them, into an ONNX graph that OpenCV can run.

The graph has two outputs. `embedding` is the last class token, which says what kind of thing
this is. `patches` is the map three quarters of the way up, which keeps more of its surface.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper

from coview_node.descriptors.histograms import Array

_HEAD = 64  # channels in each attention head, at every size of DINOv2


def convert(weights: Mapping[str, Array], side: int = 8) -> ModelProto:
    """`side` is in patches. The cost grows with its square."""
    graph = _Transformer(weights, side)
    depth = sum(name.endswith(".norm1.weight") for name in weights)
    states = [graph.embed("picture")]
    for layer in range(depth):
        states.append(graph.block(states[-1], f"encoder.layer.{layer}"))
    outputs = {
        "embedding": (states[-1], 0, (1, graph.width)),
        "patches": (states[math.ceil(depth * 3 / 4)], 1, (1, side**2, graph.width)),
    }
    for name, (state, first, shape) in outputs.items():
        end = first + math.prod(shape) // graph.width
        tokens = graph.add("Slice", graph.norm(state, "layernorm"), [first], [end], [1])
        graph.add("Reshape", tokens, list(shape), output=name)
    size = side * graph.patch
    body = helper.make_graph(
        graph.nodes,
        "dinov2",
        [helper.make_tensor_value_info("picture", TensorProto.FLOAT, (1, 3, size, size))],
        [helper.make_tensor_value_info(n, TensorProto.FLOAT, o[2]) for n, o in outputs.items()],
        graph.constants,
    )
    # Fixed versions keep the file's hash, and so every fingerprint, the same under a newer onnx.
    return helper.make_model(body, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


class _Transformer:
    """Each method adds nodes, and returns the name of its result."""

    def __init__(self, weights: Mapping[str, Array], side: int) -> None:
        self._weights, self._side = weights, side
        shape = weights["embeddings.patch_embeddings.projection.weight"].shape
        self.width, self.patch = shape[0], shape[-1]
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(
        self, operator: str, *inputs: str | float | list[int] | Array, output: str = "", **how: Any
    ) -> str:
        names = [given if isinstance(given, str) else self._constant(given) for given in inputs]
        output = output or f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **how))
        return output

    def embed(self, picture: str) -> str:
        places = self._weights["embeddings.position_embeddings"][0]
        taught = math.isqrt(len(places) - 1)
        cubic = _cubic(taught, self._side)
        grid = np.einsum("yi,xj,ijc->yxc", cubic, cubic, places[1:].reshape(taught, taught, -1))
        step = [self.patch, self.patch]
        filters = self._pair("embeddings.patch_embeddings.projection")
        x = self.add("Conv", picture, *filters, kernel_shape=step, strides=step)
        x = self.add("Reshape", x, [1, self.width, self._side**2])
        x = self.add("Transpose", x, perm=[0, 2, 1])
        x = self.add("Add", x, grid.reshape(1, -1, self.width))
        return self.add("Concat", self._weights["embeddings.cls_token"] + places[0], x, axis=1)

    def block(self, x: str, name: str) -> str:
        y = self._attend(self.norm(x, f"{name}.norm1"), f"{name}.attention.attention")
        scale = self._weights[f"{name}.layer_scale1.lambda1"]
        x = self.add("Add", x, self._linear(y, f"{name}.attention.output.dense", scale))
        y = self._gelu(self._linear(self.norm(x, f"{name}.norm2"), f"{name}.mlp.fc1"))
        scale = self._weights[f"{name}.layer_scale2.lambda1"]
        return self.add("Add", x, self._linear(y, f"{name}.mlp.fc2", scale))

    def norm(self, x: str, name: str) -> str:
        return self.add("LayerNormalization", x, *self._pair(name), axis=2, epsilon=1e-6)

    def _attend(self, x: str, name: str) -> str:
        tokens = self._side**2 + 1

        def heads(part: str, order: list[int], scale: float = 1) -> str:
            y = self._linear(x, f"{name}.{part}", scale)
            y = self.add("Reshape", y, [1, tokens, self.width // _HEAD, _HEAD])
            return self.add("Transpose", y, perm=order)

        query, key = heads("query", [0, 2, 1, 3], _HEAD**-0.5), heads("key", [0, 2, 3, 1])
        shares = self.add("Softmax", self.add("MatMul", query, key), axis=3)
        y = self.add("MatMul", shares, heads("value", [0, 2, 1, 3]))
        y = self.add("Transpose", y, perm=[0, 2, 1, 3])
        return self.add("Reshape", y, [1, tokens, self.width])

    def _gelu(self, x: str) -> str:
        step = self.add("Add", self.add("Erf", self.add("Div", x, math.sqrt(2))), 1.0)
        return self.add("Mul", self.add("Mul", x, step), 0.5)

    def _linear(self, x: str, name: str, scale: float | Array = 1) -> str:
        weight, bias = self._pair(name)
        return self.add("Add", self.add("MatMul", x, weight.T * scale), bias * scale)

    def _pair(self, name: str) -> tuple[Array, Array]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _constant(self, value: float | list[int] | Array) -> str:
        array = np.asarray(value, np.int64 if isinstance(value, list) else np.float32)
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return str(self.constants[-1].name)


def _cubic(old: int, new: int) -> Array:
    """A matrix (new, old) for PyTorch's bicubic resizing, which DINOv2 uses on its positions."""
    taps = np.arange(-2, old + 2)
    d = abs(((np.arange(new) + 0.5) * old / new - 0.5)[:, None] - taps)
    near, far = (1.25 * d - 2.25) * d * d + 1, -0.75 * (((d - 5) * d + 8) * d - 4)
    return np.asarray(np.select([d <= 1, d < 2], [near, far]) @ np.eye(old)[taps.clip(0, old - 1)])
