"""The one training loop."""

import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from pickle import UnpicklingError

import torch
from accelerate import Accelerator
from torch.nn import functional

from screensr.errors import ScreensrError, blame
from screensr.files import atomic, write_text
from screensr.models.checkpoint import Description, load_checkpoint, save_checkpoint
from screensr.models.network import Network
from screensr.training.losses import patch_errors
from screensr.training.pool import Batch, Pool
from screensr.training.recipe import Data, Mixture, Recipe
from screensr.training.soap import Soap
from screensr.training.sources import Original, find_originals, split_validation

CHECKPOINT = "model.safetensors"
_STATE = "state.pt"
_WARM_UP_STEPS = 50
_DECAY_SHARE = 0.8
_VALIDATION_BATCHES = 24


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
        self.recipe, self.folder = recipe, folder
        self.accelerator = Accelerator(cpu=device == "cpu" or not torch.cuda.is_available())
        self.originals, self.held_out = _split(data, validation)
        torch.manual_seed(recipe.seed)
        if initial:
            self.network, self.description = load_checkpoint(initial)
        else:
            self.description = Description(recipe.architecture, recipe.options)
            with blame("the recipe's model", ValueError, TypeError, RuntimeError):
                self.network = self.description.build()
        self.network.to(self.accelerator.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.optimiser = Soap(
            self.network.parameters(), recipe.learning_rate, weight_decay=recipe.weight_decay
        )
        self.progress = Progress()
        if (folder / _STATE).exists():
            self._restore(folder / _STATE)

    def _restore(self, path: Path) -> None:
        with blame(path, RuntimeError, KeyError, ValueError, EOFError, UnpicklingError):
            state = torch.load(path, self.accelerator.device, weights_only=True)
            self.network.load_state_dict(state["network"])
            self.optimiser.load_state_dict(state["optimiser"])
            self.progress = Progress(**state["progress"])

    def _save(self) -> None:
        if not self.accelerator.is_main_process:
            return
        progress = self.progress
        state = {
            "network": self.network.state_dict(),
            "optimiser": self.optimiser.state_dict(),
            "progress": asdict(progress),
        }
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
        """Finish the schedule, faster than its steps if it must fit in `minutes` from now, or
        stop after `pause_after` minutes to continue later."""
        recipe, progress, accelerator = self.recipe, self.progress, self.accelerator
        started, minutes_before, done_before = time.monotonic(), progress.minutes, progress.done
        seed = f"{recipe.seed}-{progress.step}-{accelerator.process_index}"
        pool = Pool(self.originals, recipe.data, seed, accelerator.device)
        pool.start(progress.patches)
        validation = self._validation_batches()
        model = accelerator.prepare_model(self.network.train())
        stop = progress.done >= 1
        try:
            while not stop:
                self._step(model, pool.draw(recipe.batch))
                # Every process must see the same clock, or one would stop without the others.
                clock = torch.tensor((time.monotonic() - started) / 60, device=accelerator.device)
                elapsed = accelerator.reduce(clock, "mean").item()
                by_steps = (1 - progress.done) / max(1, recipe.steps - progress.step)
                by_time = done_before + (1 - done_before) * elapsed / minutes
                progress.done = min(1, max(progress.done + by_steps, by_time))
                progress.step += 1
                progress.patches += recipe.batch * accelerator.num_processes
                progress.minutes = minutes_before + elapsed
                stop = progress.done >= 1 or elapsed >= pause_after
                if stop or progress.step % recipe.validate_every == 0:
                    figures = {"step": progress.step, "minutes": round(progress.minutes, 2)}
                    progress.history.append(figures | _validate(self.network, validation))
                    self._save()
                report(progress)
        except KeyboardInterrupt:
            self._save()
            raise

    def _step(self, model: torch.nn.Module, batch: Batch) -> None:
        progress, device = self.progress, self.accelerator.device.type
        rate = min((progress.step + 1) / _WARM_UP_STEPS, 1, (1 - progress.done) / _DECAY_SHARE)
        self.optimiser.param_groups[0]["lr"] = self.recipe.learning_rate * rate
        with torch.autocast(device, torch.bfloat16, enabled=_has_bfloat16(device)):
            large = model(batch.small, batch.scale)
        luma, chroma = patch_errors(large, batch)
        self.optimiser.zero_grad()
        self.accelerator.backward((luma + self.recipe.chroma_weight * chroma).mean())
        self.optimiser.step()

    def _validation_batches(self) -> list[Batch]:
        """The same patches every time, by the challenge's protocol."""
        scale = 3 if 3 in self.recipe.scales else self.recipe.scales[0]
        data = Data(
            rendered=0,
            inverted=0,
            moving=0,
            patch=self.recipe.data.patch,
            pool=_VALIDATION_BATCHES * self.recipe.batch * 16,
            reuse=1e9,
            degradations=[Mixture(scale=scale)],
        )
        pool = Pool(self.held_out, data, "validation", self.accelerator.device)
        pool.fill(data.pool)
        return [pool.draw(self.recipe.batch) for _ in range(_VALIDATION_BATCHES)]


def _split(data: Sequence[Path], validation: Sequence[Path]) -> tuple[list[Original], list[Original]]:
    originals = find_originals(data)
    if not validation:
        return split_validation(originals)
    held_out = find_originals(validation)
    held_paths = {original.path.resolve() for original in held_out}
    return [o for o in originals if o.path.resolve() not in held_paths], held_out


def _has_bfloat16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


@torch.no_grad()
def _validate(network: Network, batches: list[Batch]) -> dict[str, float]:
    """The gain over bicubic interpolation, in dB."""

    def errors(enlarge: Callable[[Batch], torch.Tensor]) -> torch.Tensor:
        return torch.cat([torch.stack(patch_errors(enlarge(b), b)) for b in batches], 1).mean(1)

    ours = errors(lambda batch: network(batch.small, batch.scale))
    plain = errors(lambda b: functional.interpolate(b.small, None, b.scale, "bicubic"))
    luma, chroma = (20 * (plain / ours).log10()).tolist()
    return {"luma_gain": round(luma, 3), "chroma_gain": round(chroma, 3)}
