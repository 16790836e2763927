"""A network's gain predictor as ONNX."""

from pathlib import Path

import numpy as np
import torch
from onnx import TensorProto, helper
from torch import nn

from screensr.networks.export.graph import Graph, port, save_onnx
from screensr.networks.gain import FoldedGain
from screensr.networks.network import Network


@torch.no_grad()
def export_gain(network: Network, path: Path) -> None:
    """From `luma`, uint8 (N, 1, H, W), to `gain`, float32 (N, 1, H/12, W/12), in levels²."""
    folded, graph = network.fold_gain(), Graph()
    assert isinstance(folded, FoldedGain)
    predictor = folded.predictor
    strides = predictor.filters.stride
    value = graph.node("Pad", "luma", [0, 0, strides[0] // 2, strides[1] // 2] * 2, mode="edge")
    value = graph.node("Cast", value, to=TensorProto.FLOAT)
    value = graph.node("Conv", value, predictor.kernel() / 255, strides=strides)
    value = graph.node("Log", graph.node("Add", graph.node("Abs", value), np.float32(1)))
    for layer in predictor.layers:
        if isinstance(layer, nn.Conv2d):
            assert layer.bias is not None
            weights = layer.weight.detach(), layer.bias.detach()
            pads = list(layer.padding) * 2
            value = graph.node("Conv", value, *weights, strides=layer.stride, pads=pads)
        else:
            value = graph.node("Relu", value)
    graph.node("Sinh", value, output="gain")
    gain = helper.make_tensor_value_info("gain", TensorProto.FLOAT, ["batch", 1, "rows", "columns"])
    save_onnx(graph.model([gain], port("luma", 1, "height", "width")), network.card(1), path)
