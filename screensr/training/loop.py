"""The one training loop."""

import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from pickle import UnpicklingError
from random import Random
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from screensr.core.errors import ScreensrError, as_user_error
from screensr.core.files import atomic, check_folder, write_text
from screensr.inference.catalog import model_file
from screensr.networks.checkpoint import Description, load_checkpoint, save_checkpoint
from screensr.networks.growth import grow
from screensr.networks.network import Network
from screensr.networks.precision import compile_blocks
from screensr.training.data.augment import augment
from screensr.training.data.pool import Pool
from screensr.training.data.sources import split_originals
from screensr.training.data.validation import validation_batches
from screensr.training.recipe import Recipe
from screensr.training.soap import Soap
from screensr.training.tasks import task_for

CHECKPOINT = "model.safetensors"
_STATE = "state.pt"
_WARM_UP_STEPS = 50
_DECAY_SHARE = 0.8
_STEPS_BETWEEN_CHECKS = {"cpu": 1, "cuda": 25}
"""Reading a loss makes the CPU wait for a GPU."""
_COLLAPSE_DECIBELS = 20
_OPTIMISERS: dict[str, Callable[..., torch.optim.Optimizer]] = {
    "soap": Soap,
    "adam": torch.optim.AdamW,
}


@dataclass
class Progress:
    step: int = 0
    patches: int = 0
    minutes: float = 0.0
    done: float = 0.0
    """The share of the schedule that has passed."""
    history: list[dict[str, float]] = field(default_factory=list)
    """The figures of each validation."""


class Run:
    """A training run that lives in a folder, and continues if the folder holds one."""

    def __init__(
        self,
        recipe: Recipe,
        folder: Path,
        data: Sequence[Path] = (),
        validation: Sequence[Path] = (),
        device: str = "auto",
        initial: Path | None = None,
    ) -> None:
        if device == "cuda" and not torch.cuda.is_available():
            raise ScreensrError("--device cuda: PyTorch finds no CUDA device")
        check_folder(folder)
        self.recipe, self.folder = recipe, folder
        self.accelerator = Accelerator(cpu=device == "cpu" or not torch.cuda.is_available())
        self.originals, self.held_out = split_originals(data, validation)
        torch.manual_seed(recipe.seed)
        with as_user_error("the recipe", ValueError, TypeError, RuntimeError):
            self.network, self.description = _starting_point(recipe, initial)
            if isinstance(self.network, Network) and (initial or recipe.init):
                self.recipe = recipe.for_network(self.network.scales, self.network.stride)
            self.task = task_for(self.network, self.recipe, self.accelerator.device)
        self.network.to(self.accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        compile_blocks(self.network, self.accelerator.device)
        self.optimiser = _OPTIMISERS[recipe.optimiser](
            self.network.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay
        )
        self.progress = Progress()
        if (folder / _STATE).exists():
            self._restore(folder / _STATE)
        elif (folder / CHECKPOINT).exists():
            raise ScreensrError(f"{folder}: holds a model but no run to continue; choose another")

    def _identity(self) -> list[object]:
        """What cannot change in the course of a run."""
        model, recipe = self.description, self.recipe
        return [model.architecture, model.options, recipe.optimiser, sorted(recipe.losses)]

    def _stateful(self) -> dict[str, nn.Module | torch.optim.Optimizer]:
        return {**self.task.stateful(), "optimiser": self.optimiser}

    def _restore(self, path: Path) -> None:
        with as_user_error(path, RuntimeError, KeyError, ValueError, EOFError, UnpicklingError):
            state = torch.load(path, self.accelerator.device, weights_only=True)
            if state["identity"] != self._identity():
                raise ScreensrError(
                    f"{self.folder}: holds a run of another model, optimiser or losses"
                )
            for name, part in self._stateful().items():
                part.load_state_dict(state[name])
            self.progress = Progress(**state["progress"])

    def _save(self) -> None:
        if not self.accelerator.is_main_process:
            return
        progress = self.progress
        state: dict[str, object] = {
            name: part.state_dict() for name, part in self._stateful().items()
        }
        state |= {"progress": asdict(progress), "identity": self._identity()}
        with atomic(self.folder / _STATE) as draft, draft.open("wb") as file:
            torch.save(state, file)
        training = {
            "steps": progress.step,
            "patches": progress.patches,
            "minutes": round(progress.minutes, 1),
            "recipe": self.recipe.model_dump(mode="json"),
        }
        self.description = Description(
            self.description.architecture, self.description.options, training
        )
        save_checkpoint(self.folder / CHECKPOINT, self.network, self.description)
        log = "".join(json.dumps(figures) + "\n" for figures in progress.history)
        write_text(self.folder / "log.jsonl", log)

    def train(
        self,
        minutes: float = math.inf,
        pause_after: float = math.inf,
        report: Callable[[Progress], None] = lambda _: None,
    ) -> None:
        """Finish the schedule, faster than its steps if it must fit in `minutes`, or
        stop after `pause_after` minutes to continue later. Preparing the first patches is extra."""
        recipe, progress, accelerator = self.recipe, self.progress, self.accelerator
        if progress.done >= 1:
            return
        seed = f"{recipe.seed}-{progress.step}-{accelerator.process_index}"
        task, device = self.task, accelerator.device
        torch.backends.cudnn.benchmark = True
        pool = Pool(self.originals, task.sampler(recipe.data), seed, device)
        pool.start(progress.patches)
        validation = validation_batches(self.held_out, recipe, task, device)
        model = accelerator.prepare_model(task.train())
        started, minutes_before, done_before = time.monotonic(), progress.minutes, progress.done
        random, stop = Random(seed), False
        try:
            while not stop:
                batch = augment(pool.draw(recipe.batch), recipe.data.augment, random, task.reads)
                loss = self._step(model, batch)
                if progress.step % _STEPS_BETWEEN_CHECKS[device.type] == 0 and not loss.isfinite():
                    raise self._diverged()
                elapsed = (time.monotonic() - started) / 60
                if accelerator.num_processes > 1:  # With two clocks, one would stop alone.
                    elapsed = accelerator.reduce(
                        torch.tensor(elapsed, device=device), "mean"
                    ).item()
                by_steps = (1 - progress.done) / max(1, recipe.steps - progress.step)
                by_time = done_before + (1 - done_before) * elapsed / minutes
                progress.done = min(1, max(progress.done + by_steps, by_time))
                progress.step += 1
                progress.patches += recipe.batch * accelerator.num_processes
                progress.minutes = minutes_before + elapsed
                stop = progress.done >= 1 or elapsed >= pause_after
                if stop or progress.step % recipe.validate_every == 0:
                    figures = {"step": progress.step, "minutes": round(progress.minutes, 2)}
                    progress.history.append(figures | self._validate(validation))
                    self._save()
                report(progress)
        except torch.linalg.LinAlgError:  # type: ignore[attr-defined]
            raise self._diverged() from None
        except KeyboardInterrupt, ScreensrError:
            self._validate(validation)
            self._save()
            raise

    def _step(self, model: nn.Module, batch: Any) -> Tensor:
        progress = self.progress
        rate = min((progress.step + 1) / _WARM_UP_STEPS, 1, (1 - progress.done) / _DECAY_SHARE)
        self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * rate
        loss: Tensor = model(batch, progress.done)
        self.optimiser.zero_grad()
        self.accelerator.backward(loss)
        self.optimiser.step()
        return loss.detach()

    def _validate(self, batches: list[Any]) -> dict[str, float]:
        """Raises if the weights are ruined, so that they never replace the last good ones."""
        with torch.no_grad(), torch.compiler.set_stance("force_eager"):
            scores = {name: round(value, 3) for name, value in self.task.validate(batches).items()}
        before = self.progress.history[-1] if self.progress.history else {}
        fall = before.get("luma_gain", -math.inf) - scores.get("luma_gain", 0)
        is_finite = all(parameter.isfinite().all() for parameter in self.network.parameters())
        if (
            not is_finite
            or not all(map(math.isfinite, scores.values()))
            or fall > _COLLAPSE_DECIBELS
        ):
            raise self._diverged()
        return scores

    def _diverged(self) -> ScreensrError:
        return ScreensrError(f"{self.folder}: training diverged; lower the learning rate")

    def export(self) -> list[Path]:
        """Write the models that run without PyTorch. Returns the checkpoint and those."""
        if not self.accelerator.is_main_process:
            return []
        checkpoint = self.folder / CHECKPOINT
        return [checkpoint, *self.task.export(checkpoint, self.originals)]


def _starting_point(recipe: Recipe, initial: Path | None) -> tuple[nn.Module, Description]:
    if not (initial := initial or (model_file(recipe.init) if recipe.init else None)):
        description = Description(recipe.architecture, recipe.options | recipe.grow)
        return description.build(), description
    network, description = load_checkpoint(initial, nn.Module)
    if description.options | recipe.grow == description.options:
        return network, description
    description = Description(description.architecture, description.options | recipe.grow)
    grow(network, grown := description.build())
    return grown, description
