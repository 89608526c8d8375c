"""Write an ONNX graph node by node, with int8 weights."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

Floats = NDArray[np.float32]

RUNTIME_DOMAIN = "com.microsoft"
"""The domain of ONNX Runtime's fused operators."""

_INT8_LIMIT = 127
# Seven bits: without VNNI, x86 adds pairs of 8-bit products in 16 bits, which full-range weights can saturate.
_MATMUL_LIMIT = 63
# Tensors from this size up are kept in a file beside the graph. The runtime maps that file into memory, so it holds
# no second copy while loading, and of a vocabulary it reads only the rows that are used.
_EXTERNAL_BYTES = 65_536
# A mapped tensor must start at a multiple of the allocation granularity, which is largest on Windows.
_ALIGNMENT_BYTES = 65_536


class GraphBuilder:
    """A graph under construction. Each method adds to it, and returns the name of the value that it made."""

    def __init__(self, target: Path) -> None:
        self._target = target
        self._external = target.with_suffix(".data")
        self._external.write_bytes(b"")
        self._model = helper.make_model(
            helper.make_graph([], target.stem, [], []),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)],
            ir_version=8,
        )
        self._graph = self._model.graph

    def save(self) -> None:
        self._target.write_bytes(self._model.SerializeToString())

    def token_input(self, name: str) -> str:
        """An input with one integer for each token of one unpadded text."""
        self._graph.input.append(helper.make_tensor_value_info(name, TensorProto.INT64, [1, "tokens"]))
        return name

    def output(self, value: str, name: str, shape: list[int | str]) -> None:
        self._graph.node.append(helper.make_node("Identity", [value], [name]))
        self._graph.output.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, shape))

    def node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def constant(self, array: NDArray[Any]) -> str:
        name = f"constant{len(self._graph.initializer)}"
        if array.nbytes < _EXTERNAL_BYTES:
            tensor = numpy_helper.from_array(array, name)
        else:
            tensor = self._external_tensor(array, name)
        self._graph.initializer.append(tensor)
        return name

    def lookup(self, table: NDArray[Any], ids: str) -> str:
        """The rows of a vocabulary's `table` for the tokens `ids`."""
        integers, scales = _quantized(table, _INT8_LIMIT)
        rows = self.node("Gather", self.constant(integers), ids)
        row_scales = self.node("Gather", self.constant(scales), ids)
        return self.node("Mul", self.node("Cast", rows, to=TensorProto.FLOAT), row_scales)

    def linear(self, value: str, weight: Floats, bias: Floats | None = None) -> str:
        """A linear layer in int8. `weight` has a row for each output, as in torch."""
        integers, scales = _quantized(weight, _MATMUL_LIMIT)
        inputs = [value, self.constant(integers.T), self.constant(scales.ravel())]
        if bias is not None:
            no_zero_point = ""
            inputs += [no_zero_point, self.constant(bias)]
        return self.node("DynamicQuantizeMatMul", *inputs, domain=RUNTIME_DOMAIN)

    def first_tokens(self, state: str, count: int) -> str:
        return self.node("Slice", state, self.integers(0), self.integers(count), self.integers(1))

    def _external_tensor(self, array: NDArray[Any], name: str) -> onnx.TensorProto:
        with self._external.open("ab") as file:
            file.write(bytes(-file.tell() % _ALIGNMENT_BYTES))
            offset = file.tell()
            file.write(np.ascontiguousarray(array).data)
        tensor = TensorProto(
            name=name,
            dims=array.shape,
            data_type=helper.np_dtype_to_tensor_dtype(array.dtype),
            data_location=TensorProto.EXTERNAL,
        )
        for key, value in (("location", self._external.name), ("offset", offset), ("length", array.nbytes)):
            tensor.external_data.add(key=key, value=str(value))
        return tensor


def _quantized(matrix: NDArray[Any], limit: int) -> tuple[NDArray[np.int8], Floats]:
    """`matrix` as integers up to `limit`, and the scale of each row."""
    integers = np.empty(matrix.shape, np.int8)
    scales = np.empty((len(matrix), 1), np.float32)
    batch_rows = 4096  # a multilingual vocabulary in float32 would take hundreds of megabytes at once
    for start in range(0, len(matrix), batch_rows):
        batch = slice(start, start + batch_rows)
        rows = np.asarray(matrix[batch], np.float32)
        peaks = np.abs(rows).max(axis=1, keepdims=True)
        scales[batch] = np.maximum(peaks / limit, np.float32(1e-12))
        integers[batch] = np.rint(rows / scales[batch])
    return integers, scales
