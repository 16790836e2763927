"""Any network as ONNX, in float32 between 8-bit pixels."""

import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn
from torch.export import Dim

from screensr.core.errors import ScreensrError
from screensr.networks.export.graph import save_onnx
from screensr.networks.network import Network


class OnPixels(nn.Module):
    """A folded network, from uint8 (N, H, W, C) to uint8 luma and chroma."""

    def __init__(self, folded: nn.Module) -> None:
        super().__init__()
        self.folded = folded

    def forward(self, small: Tensor) -> tuple[Tensor, Tensor]:
        values = small.permute(0, 3, 1, 2).to(next(self.parameters()).dtype) / 255
        luma, chroma = ((out * 255).round().clamp(0, 255).byte() for out in self.folded(values))
        return luma, chroma


def to_onnx(module: nn.Module, example: tuple[Tensor, ...], **options: Any) -> onnx.ModelProto:
    """`options` are those of `torch.onnx.export`, such as `dynamic_shapes`."""
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(module, example, verbose=False, **options)
    assert program is not None
    model: onnx.ModelProto = program.model_proto
    for node in model.graph.node:
        del node.metadata_props[:]  # Stack traces, with this machine's paths.
    return model


def export_float(network: Network, scale: int, path: Path) -> None:
    """Write `network` at one scale, for any batch size and any even height and width."""
    # Global pooling and attention windows tie the graph to one size; only such networks have them.
    if network.context is None:
        raise ScreensrError(f"{path}: a network that looks at the whole frame cannot be exported")
    card = network.card(scale)
    step = 2 * card.stride
    example = torch.zeros(2, 12 * step, 16 * step, 3 * network.frames, dtype=torch.uint8)
    sides = {0: Dim("batch"), 1: step * Dim("rows", min=4), 2: step * Dim("columns", min=4)}
    model = to_onnx(
        OnPixels(network.fold(scale)).eval(),
        (example,),
        input_names=["small"],
        output_names=["luma", "chroma"],
        dynamic_shapes=(sides,),
        opset_version=18,
    )
    save_onnx(model, card, path)
