"""The recogniser and `Redraw` as ONNX, for one line of any length."""

import copy
import warnings
from pathlib import Path

import torch
from onnxruntime.quantization import quantize_dynamic
from torch import nn
from torch.export import Dim

from screensr.core.files import atomic
from screensr.networks.alphabet import DRAWN_HEIGHT, STRIP_HEIGHT
from screensr.networks.redraw import Redraw


def export_line_network(network: nn.Module, path: Path) -> None:
    """The inputs are named as `forward` names them. Linear layers, most of the work, are int8."""
    if not isinstance(network, Redraw):
        example = [torch.rand(1, 2, STRIP_HEIGHT, 64)]
        sides = [{3: 4 * Dim("positions")}]
    else:
        example = [torch.rand(1, 2, DRAWN_HEIGHT, 64), torch.ones(1, 5).long(), torch.rand(1, 5)]
        sides = [{3: 2 * Dim("positions")}, *[{1: Dim("characters")}] * 2]
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            copy.deepcopy(network).cpu().eval(),
            tuple(example),
            dynamic_shapes=tuple(sides),
            opset_version=20,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    del model.graph.value_info[:]  # The quantiser infers the shapes again.
    for node in model.graph.node:
        del node.metadata_props[:]  # Stack traces, with this machine's paths.
    with atomic(path) as draft:
        # Seven bits, since u8×s8 products can saturate on x86 without VNNI.
        quantize_dynamic(model, draft, ["MatMul"], per_channel=True, reduce_range=True)
