"""Any network as ONNX, in float32 between 8-bit pixels."""

import io
import json
import warnings
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from screensr.core.errors import ScreensrError
from screensr.core.files import atomic
from screensr.networks.card import METADATA_KEY, Card
from screensr.networks.checksum import BLANK_CHECKSUM, with_checksum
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


def save_onnx(model: onnx.ModelProto, card: Card, path: Path) -> None:
    onnx.helper.set_model_props(model, {METADATA_KEY: json.dumps(card._asdict())} | BLANK_CHECKSUM)
    with atomic(path) as draft:
        draft.write_bytes(with_checksum(model.SerializeToString()))


def export_float(network: Network, scale: int, path: Path) -> None:
    # Tracing fixes the sizes that poolings and windows compute, which only such networks have.
    if network.context is None:
        raise ScreensrError(f"{path}: a network that looks at the whole frame cannot be exported")
    example, file = torch.zeros(1, 32, 32, 3 * network.frames, dtype=torch.uint8), io.BytesIO()
    sides = {
        name: {0: "batch", 2: f"{name}_height", 3: f"{name}_width"} for name in ("luma", "chroma")
    }
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            OnPixels(network.fold(scale)).eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=["small"],
            output_names=list(sides),
            dynamic_axes={"small": {0: "batch", 1: "height", 2: "width"}, **sides},
            opset_version=17,
            dynamo=False,
        )
    save_onnx(onnx.load_from_string(file.getvalue()), network.card(scale), path)
