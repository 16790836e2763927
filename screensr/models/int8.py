"""A folded network as an int8 ONNX graph, from 8-bit pixels to 8-bit pixels."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from screensr.models.export import save_onnx
from screensr.models.folded import Folded, FoldedDoubt, Trunk
from screensr.models.network import Network
from screensr.models.quantise import IntegerLayer, channel_ranges, exact_layer, quantise_layer

_LEVEL = 1 / 255
_SIGNED_ZERO = 128
_PLANES = {"luma": 1, "chroma": 2}
_CHANGE_STEPS = {"luma": 1.5 * _LEVEL, "chroma": _LEVEL}


class _Value(NamedTuple):
    """A uint8 tensor. Channel c stands for (level − zero) × step × profile[c].

    ONNX has one step for a tensor. The profile, which the weights on either side absorb, lets
    every channel use the whole range all the same.
    """

    name: str
    step: float
    zero: int
    profile: Tensor


_PIXELS = _Value("", _LEVEL, 0, torch.ones(3))
_LOGITS = _Value("", 1 / 16, _SIGNED_ZERO, torch.ones(1))


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, kind: str, *inputs: Any, output: str = "", **attributes: Any) -> str:
        """Inputs are names, or constants."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                array = value.numpy() if isinstance(value, Tensor) else np.asarray(value)
                self.constants.append(numpy_helper.from_array(array, f"c{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = output or f"v{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def convolve(
        self, layer: nn.Conv2d, integers: IntegerLayer, source: _Value, like: _Value
    ) -> _Value:
        """Where `like.zero` is 0, saturation doubles as the ReLU."""
        weight_scale = integers.weight_step / (source.step * like.profile)
        name = self.node(
            "QLinearConv",
            source.name,
            *_quantisation(source),
            integers.weight.contiguous(),
            weight_scale,
            np.int8(0),
            *_quantisation(like),
            integers.bias,
            pads=list(layer.padding) * 2,
            strides=layer.stride,
        )
        return like._replace(name=name)

    def add(self, first: _Value, second: _Value, like: _Value) -> _Value:
        """Standard operators, which runtimes fuse into one integer addition."""
        terms = [self.node("DequantizeLinear", v.name, *_quantisation(v)) for v in (first, second)]
        total = self.node("Add", *terms)
        return like._replace(name=self.node("QuantizeLinear", total, *_quantisation(like)))

    def model(self, outputs: list[onnx.ValueInfoProto]) -> onnx.ModelProto:
        inputs = [_port("small", "height", "width", 3)]
        return helper.make_model(
            helper.make_graph(self.nodes, "screensr", inputs, outputs, self.constants),
            opset_imports=[helper.make_opsetid("", 17)],
            ir_version=8,
        )


def _port(name: str, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, TensorProto.UINT8, ["batch", *shape])


def _quantisation(value: _Value) -> tuple[np.float32, np.uint8]:
    return np.float32(value.step), np.uint8(value.zero)


def _fitted(graph: _Graph, layer: nn.Conv2d, source: _Value, seen: Tensor, like: _Value) -> _Value:
    integers = quantise_layer(layer, seen, source.step * source.profile)
    return graph.convolve(layer, integers, source, like)


def _signed(activations: Tensor, profile: Tensor) -> _Value:
    step = float((channel_ranges(activations) / profile).quantile(0.9)) / 127
    return _Value("", step, _SIGNED_ZERO, profile)


def _rectified(activations: Tensor) -> _Value:
    return _Value("", _LEVEL, 0, channel_ranges(activations))


def _trunk_profile(folded: Trunk, samples: Tensor) -> Tensor:
    """Tensors that are added must share a profile, so all along the trunk there is one."""
    features = folded.start(samples)
    ranges = [channel_ranges(features)]
    for expand, project in folded.blocks:
        features = features + project(expand(features).relu_())
        ranges.append(channel_ranges(features))
    return torch.stack([r / r.mean() for r in ranges]).amax(0)


def _encode(graph: _Graph, folded: Trunk, samples: Tensor) -> tuple[_Value, Tensor]:
    """Add the stem and the blocks. Returns their output, and its values for the samples."""
    profile = _trunk_profile(folded, samples)
    pads = np.array([0, folded.margin, folded.margin, 0] * 2)
    padded = graph.node(
        "Transpose", graph.node("Pad", "small", pads, mode="edge"), perm=[0, 3, 1, 2]
    )
    seen = folded.start(samples)
    trunk = _fitted(
        graph, folded.stem, _PIXELS._replace(name=padded), samples, _signed(seen, profile)
    )
    for expand, project in folded.blocks:
        inner = expand(seen).relu_()
        hidden = _fitted(graph, expand, trunk, seen, _rectified(inner))
        change = project(inner)
        branch = _fitted(graph, project, hidden, inner, _signed(change, profile))
        seen = seen + change
        trunk = graph.add(trunk, branch, _signed(seen, profile))
    return trunk, seen


def _shuffle(graph: _Graph, source: str, planes: int, scale: int, output: str) -> None:
    """(1, planes·scale², H, W) to (planes, H·scale, W·scale), in a few runs of adjacent bytes."""
    last = graph.node("Transpose", source, perm=[0, 2, 3, 1])
    rows = graph.node("Reshape", last, np.array([0, 0, 0, planes * scale, scale]))
    rows = graph.node("Transpose", rows, perm=[0, 1, 3, 2, 4])
    rows = graph.node("Reshape", rows, np.array([0, 0, planes, scale, -1]))
    rows = graph.node("Transpose", rows, perm=[0, 2, 1, 3, 4])
    width = graph.node("Shape", rows, start=4)
    shape = graph.node("Concat", np.array([0, planes, -1]), width, axis=0)
    graph.node("Reshape", rows, shape, output=output)


@torch.no_grad()
def export_int8(network: Network, scale: int, samples: Tensor, path: Path) -> None:
    """`samples` are typical inputs, (N, 3, H, W), from which the ranges are taken."""
    folded, graph = network.fold(scale), _Graph()
    assert isinstance(folded, Folded)
    pixels = _PIXELS._replace(name=graph.node("Transpose", "small", perm=[0, 3, 1, 2]))
    trunk, seen = _encode(graph, folded.trunk, samples)
    for name, head, skip in (
        ("luma", folded.luma, folded.luma_skip),
        ("chroma", folded.chroma, folded.chroma_skip),
    ):
        large = pixels._replace(profile=torch.ones(head.out_channels))
        like = large._replace(step=_CHANGE_STEPS[name], zero=_SIGNED_ZERO)
        change = _fitted(graph, head, trunk, seen, like)
        total = graph.add(
            graph.convolve(skip, exact_layer(skip, _LEVEL), pixels, large), change, large
        )
        _shuffle(graph, total.name, _PLANES[name], scale, name)
    ports = [_port(name, n, f"{name}_height", f"{name}_width") for name, n in _PLANES.items()]
    save_onnx(graph.model(ports), network.card(scale), path)


@torch.no_grad()
def export_doubt(network: Network, samples: Tensor, path: Path) -> None:
    """A file of its own, so that enlarging never pays for it. 255 is certain error."""
    folded, graph = network.fold_doubt(), _Graph()
    assert isinstance(folded, FoldedDoubt)
    value, seen = _encode(graph, folded.trunk, samples)
    *hidden, last = (layer for layer in folded.head if isinstance(layer, nn.Conv2d))
    for layer in hidden:
        inner = layer(seen).relu_()
        value, seen = _fitted(graph, layer, value, seen, _rectified(inner)), inner
    logits = _fitted(graph, last, value, seen, _LOGITS)
    chance = graph.node(
        "Sigmoid", graph.node("DequantizeLinear", logits.name, *_quantisation(logits))
    )
    graph.node("QuantizeLinear", chance, *_quantisation(_PIXELS), output="doubt")
    model = graph.model([_port("doubt", 1, "height", "width")])
    save_onnx(model, network.card(network.scales[0])._replace(scale=1), path)
