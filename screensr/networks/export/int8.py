"""A folded network as an int8 ONNX graph, from 8-bit pixels to 8-bit pixels."""

import copy
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn
from torch.nn import functional

from screensr.networks.export.folded import Folded, FoldedDoubt, Trunk
from screensr.networks.export.graph import Graph, Value, port, quantisation, save_onnx
from screensr.networks.export.quantise import (
    IntegerLayer,
    channel_ranges,
    exact_layer,
    quantise_layer,
)
from screensr.networks.network import Network

_LEVEL = 1 / 255
_SIGNED_ZERO = 128
_MOST_INTEGER_SUMS = 16
"""Rounding adds up along a deeper trunk, whose sums are therefore in float32: a third slower."""
_PLANES = {"luma": 1, "chroma": 2}
_CHANGE_STEPS = {"luma": 1.5 * _LEVEL, "chroma": _LEVEL}


_PIXELS = Value("", _LEVEL, 0, torch.ones(1))
_LOGITS = Value("", 1 / 16, _SIGNED_ZERO, torch.ones(1))


def _fitted(graph: Graph, layer: nn.Conv2d, source: Value, seen: Tensor, like: Value) -> Value:
    integers = quantise_layer(layer, seen, source.step * source.profile)
    return graph.convolve(layer, integers, source, like)


def _signed(activations: Tensor, profile: Tensor | None) -> Value:
    if profile is None:
        return Value("", 1 / 127, _SIGNED_ZERO, channel_ranges(activations))
    step = float((channel_ranges(activations) / profile).quantile(0.9)) / 127
    return Value("", step, _SIGNED_ZERO, profile)


def _rectified(activations: Tensor) -> Value:
    return Value("", _LEVEL, 0, channel_ranges(activations))


def _trunk_profile(folded: Trunk, samples: Tensor) -> Tensor:
    """Tensors that are added as integers must share a profile, so the whole trunk has one."""
    features = folded.start(samples)
    ranges = [channel_ranges(features)]
    for expand, project in folded.blocks:
        features = features + project(expand(features).relu_())
        ranges.append(channel_ranges(features))
    return torch.stack([r / r.mean() for r in ranges]).amax(0)


def _unshuffle(graph: Graph, stride: int) -> str:
    """The input as (N, H/stride, W/stride, 3·stride²), with a block's rows one after another."""
    if stride == 1:
        return "small"
    batch, height = (graph.node("Shape", "small", start=n, end=n + 1) for n in (0, 1))
    rows = graph.node("Div", height, np.int64(stride))
    shape = graph.node("Concat", batch, rows, [stride, -1, 3 * stride], axis=0)
    blocks = graph.node("Transpose", graph.node("Reshape", "small", shape), perm=[0, 1, 3, 2, 4])
    return graph.node("Reshape", blocks, [0, 0, 0, -1])


def _by_rows(layer: IntegerLayer) -> IntegerLayer:
    """For the channels of `_unshuffle`, where PyTorch has one plane after another."""
    return layer._replace(weight=layer.weight.unflatten(1, (3, -1)).transpose(1, 2).flatten(1, 2))


def _encode(graph: Graph, folded: Trunk, source: str, samples: Tensor) -> tuple[Value, Tensor]:
    """Add the stem and the blocks. Returns their output, and its values for the samples."""
    is_deep = len(folded.blocks) > _MOST_INTEGER_SUMS
    profile = None if is_deep else _trunk_profile(folded, samples)
    pads = np.array([0, folded.margin, folded.margin, 0] * 2)
    padded = graph.node(
        "Transpose", graph.node("Pad", source, pads, mode="edge"), perm=[0, 3, 1, 2]
    )
    seen, blocks = folded.start(samples), functional.pixel_unshuffle(samples, folded.stride)
    stem = _by_rows(quantise_layer(folded.stem, blocks, torch.tensor([_LEVEL])))
    trunk = graph.convolve(folded.stem, stem, _PIXELS._replace(name=padded), _signed(seen, profile))
    total = graph.real(trunk) if is_deep else ""
    for expand, project in folded.blocks:
        inner = expand(seen).relu_()
        hidden = _fitted(graph, expand, trunk, seen, _rectified(inner))
        change = project(inner)
        branch = _fitted(graph, project, hidden, inner, _signed(change, profile))
        seen = seen + change
        if is_deep:
            total = graph.node("Add", total, graph.real(branch))
            trunk = graph.rounded(total, _signed(seen, profile))
        else:
            trunk = graph.add(trunk, branch, _signed(seen, profile))
    return trunk, seen


def _shuffle(graph: Graph, source: str, planes: int, scale: int, output: str) -> None:
    """(1, planes·scale², H, W) to (planes, H·scale, W·scale), in a few runs of adjacent bytes."""
    last = graph.node("Transpose", source, perm=[0, 2, 3, 1])
    rows = graph.node("Reshape", last, np.array([0, 0, 0, planes * scale, scale]))
    rows = graph.node("Transpose", rows, perm=[0, 1, 3, 2, 4])
    rows = graph.node("Reshape", rows, np.array([0, 0, planes, scale, -1]))
    rows = graph.node("Transpose", rows, perm=[0, 2, 1, 3, 4])
    width = graph.node("Shape", rows, start=4)
    shape = graph.node("Concat", np.array([0, planes, -1]), width, axis=0)
    graph.node("Reshape", rows, shape, output=output)


class Int8Exporter:
    """The scales and the doubt share a trunk, which is nearly all of the work."""

    @torch.no_grad()
    def __init__(self, network: Network, samples: Tensor) -> None:
        """`samples` are typical inputs, (N, 3, H, W), from which the ranges are taken."""
        self._network, self._graph = network, Graph()
        trunk = self._folded(network.scales[0]).trunk
        self._input = _unshuffle(self._graph, network.stride)
        self._trunk, self._seen = _encode(self._graph, trunk, self._input, samples)

    def _folded(self, scale: int) -> Folded:
        folded = self._network.fold(scale)
        assert isinstance(folded, Folded)
        return folded

    @torch.no_grad()
    def save(self, scale: int, path: Path) -> None:
        """At scale 1 the doubt, if there is any, is a third output."""
        folded, graph = self._folded(scale), copy.deepcopy(self._graph)
        pixels = _PIXELS._replace(name=graph.node("Transpose", self._input, perm=[0, 3, 1, 2]))
        for name, head, skip in (
            ("luma", folded.luma, folded.luma_skip),
            ("chroma", folded.chroma, folded.chroma_skip),
        ):
            large = pixels._replace(profile=torch.ones(head.out_channels))
            like = large._replace(step=_CHANGE_STEPS[name], zero=_SIGNED_ZERO)
            change = _fitted(graph, head, self._trunk, self._seen, like)
            repeated = graph.convolve(skip, _by_rows(exact_layer(skip, _LEVEL)), pixels, large)
            total = graph.add(repeated, change, large)
            _shuffle(graph, total.name, _PLANES[name], folded.scale, name)
        ports = [port(name, n, f"{name}_height", f"{name}_width") for name, n in _PLANES.items()]
        if scale == 1 and self._network.fold_doubt():
            ports.append(self._add_doubt(graph))
        save_onnx(graph.model(ports), self._network.card(scale), path)

    @torch.no_grad()
    def save_doubt(self, path: Path) -> None:
        """A file of its own, which serves all of the scales."""
        graph, card = copy.deepcopy(self._graph), self._network.card(self._network.scales[0])
        save_onnx(graph.model([self._add_doubt(graph)]), card._replace(scale=1), path)

    def _add_doubt(self, graph: Graph) -> onnx.ValueInfoProto:
        """255 is certain error."""
        folded = self._network.fold_doubt()
        assert isinstance(folded, FoldedDoubt)
        value, seen = self._trunk, self._seen
        *hidden, last = (layer for layer in folded.head if isinstance(layer, nn.Conv2d))
        for layer in hidden:
            inner = layer(seen).relu_()
            value, seen = _fitted(graph, layer, value, seen, _rectified(inner)), inner
        logits = _fitted(graph, last, value, seen, _LOGITS)
        chance = graph.node(
            "Sigmoid", graph.node("DequantizeLinear", logits.name, *quantisation(logits))
        )
        graph.node("QuantizeLinear", chance, *quantisation(_PIXELS), output="doubt")
        return port("doubt", 1, "doubt_height", "doubt_width")
