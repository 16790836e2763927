"""Building an ONNX graph of 8-bit operations, and saving it. Needs no torch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from screensr.core.files import atomic
from screensr.networks.card import METADATA_KEY, Card
from screensr.networks.checksum import BLANK_CHECKSUM, with_checksum

if TYPE_CHECKING:
    from torch import Tensor, nn

    from screensr.networks.export.quantise import IntegerLayer


class Value(NamedTuple):
    """A uint8 tensor. Channel c stands for (level − zero) × step × profile[c].

    ONNX has one step for a tensor. The profile, which the weights on either side absorb, lets
    every channel use the whole range all the same.
    """

    name: str
    step: float
    zero: int
    profile: Tensor


class Graph:
    def __init__(self, prefix: str = "") -> None:
        self._prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Inputs are names, or constants."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                name = f"{self._prefix}c{len(self.constants)}"
                self.constants.append(numpy_helper.from_array(np.asarray(value), name))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = output or f"{self._prefix}v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def convolve(
        self, layer: nn.Conv2d, integers: IntegerLayer, source: Value, like: Value
    ) -> Value:
        """Where `like.zero` is 0, saturation doubles as the ReLU."""
        weight_scale = integers.weight_step / (source.step * like.profile)
        name = self.node(
            "QLinearConv",
            source.name,
            *quantisation(source),
            integers.weight.contiguous(),
            weight_scale,
            np.int8(0),
            *quantisation(like),
            integers.bias,
            pads=list(layer.padding) * 2,
            strides=layer.stride,
        )
        return like._replace(name=name)

    def add(self, first: Value, second: Value, like: Value) -> Value:
        """Standard operators, which runtimes fuse into one integer addition."""
        terms = [self.node("DequantizeLinear", v.name, *quantisation(v)) for v in (first, second)]
        total = self.node("Add", *terms)
        return like._replace(name=self.node("QuantizeLinear", total, *quantisation(like)))

    def real(self, value: Value) -> str:
        """What it stands for, in float32."""
        levels = self.node("DequantizeLinear", value.name, *quantisation(value))
        return self.node("Mul", levels, value.profile.view(1, -1, 1, 1))

    def rounded(self, real: str, like: Value) -> Value:
        scaled = self.node("Mul", real, 1 / like.profile.view(1, -1, 1, 1))
        return like._replace(name=self.node("QuantizeLinear", scaled, *quantisation(like)))

    def model(
        self, outputs: list[onnx.ValueInfoProto], source: onnx.ValueInfoProto | None = None
    ) -> onnx.ModelProto:
        inputs = [source or port("small", "height", "width", 3)]
        return helper.make_model(
            helper.make_graph(self.nodes, "screensr", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17)],
            ir_version=8,
        )


def save_onnx(model: onnx.ModelProto, card: Card, path: Path) -> None:
    helper.set_model_props(model, {METADATA_KEY: json.dumps(card._asdict())} | BLANK_CHECKSUM)
    with atomic(path) as draft:
        draft.write_bytes(with_checksum(model.SerializeToString()))


def port(name: str, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.UINT8, ["batch", *shape])


def quantisation(value: Value) -> tuple[np.float32, np.uint8]:
    return np.float32(value.step), np.uint8(value.zero)
