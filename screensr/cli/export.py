from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from screensr.cli.arguments import OverwriteOption
from screensr.cli.console import printable
from screensr.core.errors import ScreensrError, require_torch


def export(
    model: Annotated[str, Argument(metavar="NAME|FILE", help="A model or a checkpoint.")] = "fast",
    output: Annotated[
        Path | None, Option("-o", "--output", help="[default: NAME-xSCALE.onnx]")
    ] = None,
    scale: Annotated[int, Option(help="One that the model has; 1 only restores.")] = 3,
    as_float: Annotated[bool, Option("--float", help="float32 inside, not int8.")] = False,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a model as ONNX, for other runtimes.

    \b
    screensr export fast --scale 2 -o fast-x2.onnx

    The input `small` is uint8 (N, H, W, 3): limited-range Y'CbCr 4:4:4, H and W even. The outputs
    are uint8 4:2:0: `luma` (N, 1, sH, sW) and `chroma` (N, 2, sH/2, sW/2).
    """
    from screensr.core.files import atomic, check_target
    from screensr.inference.catalog import model_file, network_of, onnx_name
    from screensr.networks.export.scaled import SCALES, export_scaled
    from screensr.networks.weights import WEIGHTS

    model = network_of(model)
    source = model_file(model)
    target = output or Path(onnx_name(source.stem, scale))
    check_target(target, overwrite, [source])
    if source.suffix == ".onnx":
        raise ScreensrError(f"{source}: is ONNX already")
    ready, restoring = (WEIGHTS / onnx_name(model, factor) for factor in (scale, 1))
    is_shipped = source.parent == WEIGHTS and not as_float
    if is_shipped and ready.exists():
        with atomic(target) as draft:
            draft.write_bytes(ready.read_bytes())
    elif is_shipped and restoring.exists() and scale in SCALES:
        export_scaled(restoring, scale, target)
    else:
        require_torch()
        from screensr.training.release import export_checkpoint

        export_checkpoint(source, scale, target, as_float)
    print(printable(str(target)))
