"""A ×1 restoring model as one that enlarges by a whole factor, for other runtimes."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, compose

from screensr.networks.card import METADATA_KEY, Card
from screensr.networks.export.graph import Graph, port, save_onnx
from screensr.networks.lanczos import LOBES, lanczos_kernel

SCALES = (2, 3, 4)
_PREFIX = "restore/"
_PLANES = {"luma": 1, "chroma": 2, "doubt": 1}


def export_scaled(
    source: Path, scale: int, target: Path, outputs: tuple[str, ...] = ("luma", "chroma")
) -> None:
    """Puts Lanczos before the ONNX model in `source`. `doubt` needs the scale of its stride."""
    model = onnx.load(source)
    card = Card(**json.loads({p.key: p.value for p in model.metadata_props}[METADATA_KEY]))
    inner, graph = compose.add_prefix_graph(model.graph, _PREFIX), Graph("enlarge/")
    planes = graph.node("Transpose", "small", perm=[0, 3, 1, 2])
    planes = graph.node("Cast", planes, to=TensorProto.FLOAT)
    planes = graph.node("Pad", planes, np.array([0, 0, LOBES, LOBES] * 2), mode="edge")
    planes = graph.node("Conv", planes, np.tile(lanczos_kernel(scale), (3, 1, 1, 1)), group=3)
    planes = graph.node("DepthToSpace", planes, blocksize=scale, mode="CRD")
    size, step = graph.node("Shape", planes, start=2), np.int64(2 * card.stride)
    missing = graph.node("Mod", graph.node("Neg", size), step)
    padded = graph.node(
        "Pad", planes, graph.node("Concat", np.zeros(6, np.int64), missing, axis=0), mode="edge"
    )
    pixels = graph.node("QuantizeLinear", padded, np.float32(1), np.uint8(0))
    graph.node("Transpose", pixels, perm=[0, 2, 3, 1], output=f"{_PREFIX}small")
    graph.nodes += inner.node
    graph.constants += inner.initializer
    for name in outputs:
        ends = graph.node(
            "Div", size, np.int64({"luma": 1, "chroma": 2, "doubt": card.stride}[name])
        )
        graph.node("Slice", _PREFIX + name, np.zeros(2, np.int64), ends, [2, 3], output=name)
    scaled = graph.model([port(n, _PLANES[n], f"{n}_height", f"{n}_width") for n in outputs])
    scaled.opset_import[0].version = next(o.version for o in model.opset_import if not o.domain)
    scaled.ir_version = model.ir_version
    assert card.context is not None
    card = card._replace(
        scale=1 if outputs == ("doubt",) else scale,
        stride=1,
        context=-(-card.context // (2 * scale)) * 2,
        reach=card.reach and -(-card.reach // scale) + LOBES,
        macs_per_pixel=card.macs_per_pixel * scale**2,
    )
    save_onnx(scaled, card, target)
