"""Rewrites an ONNX encoder with 8-bit weights, at about a quarter of the size.

ONNX Runtime's own dynamic quantisation has one scale for all that passes through a layer, so a few
large values drown the rest. Here each block of each token has its own.
"""

from collections import Counter

import numpy as np
import onnx
from onnx import helper, numpy_helper

from assistant._arrays import Array

_BLOCK_SIZES = (128, 64, 32)
_INT8_ARITHMETIC = 4  # MatMulNBits' `accuracy_level`
_MIN_TABLE_ROWS = 1000  # smaller tables, such as that of positions, save too little

_Rewrite = tuple[list[onnx.NodeProto], dict[str, Array]]


def quantise(model: onnx.ModelProto) -> None:
    graph = model.graph
    weights = {
        tensor.name: tensor
        for tensor in graph.initializer
        if len(tensor.dims) == 2 and tensor.data_type == onnx.TensorProto.FLOAT
    }
    uses = Counter(name for node in graph.node for name in node.input)
    nodes: list[onnx.NodeProto] = []
    for node in graph.node:
        rewrite = None
        if node.op_type == "MatMul" and (weight := weights.get(node.input[1])):
            rewrite = _product(node, numpy_helper.to_array(weight))
        elif node.op_type == "Gather" and (weight := weights.get(node.input[0])):
            rewrite = _lookup(node, numpy_helper.to_array(weight))
        if rewrite is None:
            nodes.append(node)
            continue
        uses.subtract(node.input)
        uses.update(name for new in rewrite[0] for name in new.input)
        nodes += rewrite[0]
        graph.initializer.extend(numpy_helper.from_array(v, k) for k, v in rewrite[1].items())
    for index in reversed(range(len(graph.initializer))):
        if not uses[graph.initializer[index].name]:
            del graph.initializer[index]
    del graph.node[:]
    graph.node.extend(nodes)
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _product(node: onnx.NodeProto, weight: Array) -> _Rewrite | None:
    inputs, outputs = weight.shape
    block = next((size for size in _BLOCK_SIZES if inputs % size == 0), None)
    if block is None:
        return None
    steps, scales = _rounded(weight.T.reshape(outputs, -1, block))
    name = node.output[0]
    stored = {f"{name}.steps": (steps + 128).astype(np.uint8), f"{name}.scales": scales[..., 0]}
    product = helper.make_node(
        "MatMulNBits",
        [node.input[0], *stored],
        [name],
        domain="com.microsoft",
        K=inputs,
        N=outputs,
        bits=8,
        block_size=block,
        accuracy_level=_INT8_ARITHMETIC,
    )
    return [product], stored


def _lookup(node: onnx.NodeProto, table: Array) -> _Rewrite | None:
    if len(table) < _MIN_TABLE_ROWS or any(axis.i for axis in node.attribute):
        return None
    steps, scales = _rounded(table)
    name, rows = node.output[0], node.input[1]
    nodes = [
        helper.make_node("Gather", [f"{name}.steps", rows], [f"{name}.row"]),
        helper.make_node("Gather", [f"{name}.scales", rows], [f"{name}.scale"]),
        helper.make_node("Cast", [f"{name}.row"], [f"{name}.float"], to=onnx.TensorProto.FLOAT),
        helper.make_node("Mul", [f"{name}.float", f"{name}.scale"], [name]),
    ]
    return nodes, {f"{name}.steps": steps.astype(np.int8), f"{name}.scales": scales}


def _rounded(values: Array) -> tuple[Array, Array]:
    """Returns integers from -127 to 127, and a scale for each block along the last axis."""
    largest = np.maximum(values.max(axis=-1, keepdims=True), -values.min(axis=-1, keepdims=True))
    scales = np.maximum(largest, 1e-12) / np.float32(127)
    steps = values / scales
    return np.rint(steps, out=steps), scales
