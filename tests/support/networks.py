"""Tiny image models with random weights."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

CHANNELS = 24


def write_graph(path, nodes, shape=(1, 3, 32, 32), element=TensorProto.FLOAT, **constants):
    """From the input `x` to the output `y`."""
    graph = helper.make_graph(
        nodes,
        "test",
        [helper.make_tensor_value_info("x", element, shape)],
        [helper.make_tensor_value_info("y", TensorProto.FLOAT, ["n"])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    model.graph.output[0].type.tensor_type.ClearField("shape")
    inferred = onnx.shape_inference.infer_shapes(model)
    inferred.graph.output[0].type.tensor_type.shape.SetInParent()
    onnx.save(inferred, path)
    return path


def write_network(path, shape=(1, 3, 32, 32), gives="nchw", seed=0, element=TensorProto.FLOAT):
    """One convolution, with the same weights in any layout of input and output."""
    last = shape[3] in (1, 3)
    size = (CHANNELS, shape[3 if last else 1], 4, 4)
    steps = [("Cast", [], {"to": TensorProto.FLOAT})] * (element != TensorProto.FLOAT)
    steps += [("Transpose", [], {"perm": [0, 3, 1, 2]})] * last
    steps += [("Conv", ["filters"], {"kernel_shape": [4, 4], "strides": [4, 4]}), ("Relu", [], {})]
    steps += {
        "nchw": [],
        "nhwc": [("Transpose", [], {"perm": [0, 2, 3, 1]})],
        "tokens": [("Reshape", ["rows"], {}), ("Transpose", [], {"perm": [0, 2, 1]})],
        "pooled": [("GlobalAveragePool", [], {})],
        "vector": [("GlobalAveragePool", [], {}), ("Flatten", [], {})],
    }[gives]
    names = ["x", *(f"step{k}" for k in range(1, len(steps))), "y"]
    nodes = [
        helper.make_node(operator, [names[k], *inputs], [names[k + 1]], **attributes)
        for k, (operator, inputs, attributes) in enumerate(steps)
    ]
    filters = np.random.default_rng(seed).normal(size=size).astype(np.float32)
    return write_graph(
        path, nodes, shape, element, filters=filters, rows=np.array([1, CHANNELS, -1])
    )
