"""Enlarging one file."""

import itertools
import logging
import os
from dataclasses import replace
from pathlib import Path

from screensr.core.choices import Codec, Device, Speed
from screensr.core.errors import ScreensrError
from screensr.core.files import check_target, is_image
from screensr.core.frame import Box, Size
from screensr.correction.log import Log, load_log, log_path, replace_log
from screensr.correction.settings import TextCorrection
from screensr.inference.upscaler import correction_for
from screensr.jobs.options import Options
from screensr.jobs.plan import make_plan
from screensr.jobs.screenshot import upscale_image
from screensr.jobs.segments import divide, run_task
from screensr.jobs.targets import default_target
from screensr.jobs.workers import Progress, Workers
from screensr.jobs.workspace import discard, record_of, signature, workspace
from screensr.video.join import check_joinable, join, read_signature
from screensr.video.limits import check_file

_TASKS_PER_WORKER = 4

log = logging.getLogger(__name__)


def upscale_video(
    source: str | os.PathLike[str],
    target: str | os.PathLike[str] | None = None,
    *,
    model: str | os.PathLike[str] = "fast",
    scale: float | None = None,
    size: tuple[int, int] | None = None,
    crop: tuple[int, int, int, int] | None = None,
    start: float | None = None,
    end: float | None = None,
    codec: Codec | None = None,
    crf: int | None = None,
    speed: Speed = "fast",
    lossless: bool = False,
    device: Device = "auto",
    equirectangular: bool = False,
    correct_text: bool | TextCorrection = False,
    overwrite: bool = False,
    resume: bool = False,
    processes: int = 1,
    ray: str | None = None,
    progress: Progress | None = None,
) -> Path:
    """Enlarge a recording or a screenshot, and return the path of the result.

    Args:
        source: The file to read. It is never changed.
        target: The file to write; by default NAME_upscaled.mp4 (or .png) beside the source.
        model: A name from `screensr models`, or a .onnx or .safetensors file.
        scale: From 1 to 8. By default 3, or less if the result would exceed 3840×2160.
        size: The result's (width, height), in place of a scale.
        crop: The (left, top, right, bottom) to keep, in the upright source's pixels.
        start: The second to begin at.
        end: The second to stop at.
        codec: By default "h264", or "vp9" for a .webm.
        crf: The encoder's quality, from 1 (best) to 51.
        speed: The encoder's effort.
        lossless: Store the enlarged pixels exactly.
        device: "auto" takes a CUDA device if PyTorch has one.
        equirectangular: Treat the source as 360° even though it does not say so.
        correct_text: True, or settings, to mend misread words with a language model and draw them
            back. Needs the [llm] extra. TARGET.corrections.json lists the changes.
        overwrite: Replace an existing target.
        resume: Continue a run that was interrupted.
        processes: Spread segments over this many processes. More than one needs the calling
            script to have an `if __name__ == "__main__"` guard.
        ray: Spread segments over the Ray cluster at this address.
        progress: Called with the number of frames done and their total.

    Raises:
        ScreensrError: With one line that names the file and the cause.
    """
    options = Options(
        os.fspath(model), scale, size and Size(*size), crop and Box(*crop), start, end,
        codec, crf, speed, lossless, device, equirectangular,
        correction_for(os.fspath(model), correct_text),
    )  # fmt: skip
    path = default_target(Path(source), options) if target is None else Path(target)
    upscale_file(Path(source), path, options, overwrite, resume, Workers(processes, ray), progress)
    return path


def upscale_file(
    source: Path,
    target: Path,
    options: Options,
    overwrite: bool = False,
    resume: bool = False,
    workers: Workers = Workers(),  # noqa: B008
    progress: Progress | None = None,
) -> None:
    check_file(source)
    may_be_finished = resume and not overwrite and not is_image(source) and os.path.isfile(target)
    check_target(target, overwrite or may_be_finished, [source])
    if is_image(source):
        upscale_image(source, target, options)
        return
    if Path(options.model).suffix:  # Workers may have another current folder.
        options = replace(options, model=os.path.abspath(options.model))
    check_joinable(source, target, options.encoding(target).encoder)
    plan, report = make_plan(source, target, options), progress or (lambda done, total: None)
    total, damaged = sum(segment.frames for segment in plan.segments), plan.index.damaged
    record = record_of(plan)
    if may_be_finished:
        check_target(target, overwrite=read_signature(target) == signature(record))
        discard(target)
        log.info(f"{target}: is already finished")
        return
    with workspace(record, target, resume) as folder:
        tasks = divide(plan, folder, 1 if workers.inline else workers.slots() * _TASKS_PER_WORKER)
        done = total - sum(segment.frames for task in tasks for segment in task.segments)
        report(done, total)
        if workers.inline or (len(tasks) == 1 and workers.ray is None):
            count = itertools.count(done + 1)
            for task in tasks:
                damaged |= run_task(task, workers.threads, lambda: report(next(count), total))
        else:
            for position, met_damage in workers.run(run_task, tasks):
                damaged |= met_damage
                done += sum(segment.frames for segment in tasks[position].segments)
                report(done, total)
        parts = [(segment.path(folder), plan.start(segment.first)) for segment in plan.segments]
        parts = [part for part in parts if part[0].stat().st_size]
        if not parts:
            raise ScreensrError(f"{source}: no frame in that stretch can be decoded")
        check_target(target, overwrite, [source])
        logs = [load_log(log_path(path)) for path, _ in parts] if options.correction else []
        join(parts, source, plan.span, target, folder, signature(record))
        replace_log(
            target, Log(changes=[c for part in logs for c in part.changes]) if logs else None
        )
    if damaged:
        warn_of_damage(source)


def warn_of_damage(source: object) -> None:
    log.warning(f"{source}: cut off or damaged; every frame that could be read is in the result")
