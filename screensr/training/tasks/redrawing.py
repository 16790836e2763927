"""Training the network that redraws words, on what a model made of damaged lines."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from screensr.networks.alphabet import DRAWN_HEIGHT, STEP, STRIP_HEIGHT, SYMBOLS
from screensr.networks.checkpoint import load_checkpoint
from screensr.networks.ink import Ink
from screensr.networks.precision import mixed_precision
from screensr.networks.recogniser import Recogniser
from screensr.networks.redraw import Redraw
from screensr.training.data.line_strips import LineStrips, best_paths
from screensr.training.data.lines import LineBatch
from screensr.training.losses.legibility import frozen_reader, read
from screensr.training.recipe import Recipe
from screensr.training.tasks.lines import LineTask

_COLUMN_JITTER = 0.9
"""The recogniser places a character to about this many pixels, and a whole line to half that."""
_UNTOLD_WORDS = 0.15
"""Unsure words are left out in use, so some are in training."""
_PLAIN_SHARE = 0.08
"""Of lines that no model has restored, as with `lanczos`."""
_SURE_CHARACTER = 0.7
_MARGIN = 8
_SPACE = SYMBOLS.index(" ")


class Redrawing(LineTask):
    """The characters of real lines are what `recipe.labeller` reads in the sharp original."""

    network: Redraw

    def __init__(self, network: Redraw, recipe: Recipe, device: torch.device) -> None:
        super().__init__(network, recipe, device)
        self._cer_weight = recipe.losses.get("cer", 0)
        labeller = (
            load_checkpoint(Path(recipe.labeller), Recogniser)[0] if recipe.labeller else None
        )
        # A bound method, so that it is not trained or saved as a submodule.
        self._label = labeller.requires_grad_(False).to(device).forward if labeller else None

    def forward(self, batch: LineBatch, done: float) -> Tensor:
        _, drawn, sharp, area = self._draw(batch)
        ink = Ink.of(sharp, area.amax((1, 2)))
        errors = (drawn - sharp) / ink.deviation
        loss = _rms(errors, area) + (errors.abs() * area).sum() / area.sum()
        rows = slice((DRAWN_HEIGHT - STRIP_HEIGHT) // 2, (DRAWN_HEIGHT + STRIP_HEIGHT) // 2)
        made, true = (
            read(frozen_reader(sharp.device), ink.normalised(strips[:, :, rows]))
            for strips in (drawn, sharp)
        )
        steps = area.amax((1, 2))[:, ::STEP]
        divergence = functional.kl_div(made, true, reduction="none", log_target=True).sum(2)
        return loss + self._cer_weight * (divergence * steps).sum() / steps.sum()

    def validate(self, batches: list[LineBatch]) -> dict[str, float]:
        """The gain over the model's own output, in dB."""
        before = after = 1e-9
        for batch in batches:
            restored, drawn, sharp, area = self._draw(batch)
            before += float(_rms(restored - sharp, area))
            after += float(_rms(drawn - sharp, area))
        return {"luma_gain": float(20 * torch.tensor(before / after).log10())}

    def _draw(self, batch: LineBatch) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The lines as the model made them, redrawn and sharp; and a mask of their boxes."""
        pictures, device = self.pictures(batch), batch.boxes.device
        is_plain = torch.rand_like(pictures[:, 0, :1, :1]) < _PLAIN_SHARE
        pictures[:, 1] = torch.where(is_plain, pictures[:, 0], pictures[:, 1])
        left, top, right, bottom = batch.boxes.split(1, 1)
        first = (top + bottom - DRAWN_HEIGHT) // 2 + torch.randint_like(top, -1, 2)
        rows = first + torch.arange(DRAWN_HEIGHT, device=device)
        strips = pictures.take_along_dim(rows.clamp(0, pictures.shape[2] - 1)[:, None, :, None], 2)
        columns = torch.arange(pictures.shape[3], device=device)
        inside = (columns >= left - _MARGIN) & (columns < right + _MARGIN)
        across, down = (
            (columns >= left - 2) & (columns < right + 2),
            (rows >= top - 3) & (rows < bottom + 3),
        )
        with mixed_precision(device):
            drawn = self.network(strips[:, :2], *self._characters(batch, pictures[:, 2:]), inside)
        return (
            strips[:, 1:2],
            drawn,
            strips[:, 2:],
            (down[:, None, :, None] & across[:, None, None]).float(),
        )

    @torch.no_grad()
    def _characters(self, batch: LineBatch, sharp: Tensor) -> tuple[Tensor, Tensor]:
        """(N, LONGEST) codes, and their centres as roughly as a recogniser gives them."""
        codes, centres, known = batch.codes, batch.centres, batch.known[:, None]
        if self._label:
            strips = LineStrips.around(batch.boxes, jitter=False)
            log_probs = self._label(strips.cut(sharp).expand(-1, 2, -1, -1), strips.inside)
            found = best_paths(log_probs, strips)
            codes = torch.where(known, codes, found.codes * (found.probs > _SURE_CHARACTER))
            centres = torch.where(known, centres, found.centres)
        words = (codes == _SPACE).cumsum(1).clamp_max(codes.shape[1] - 1)
        is_told = (torch.rand_like(centres) > _UNTOLD_WORDS).gather(1, words) & (codes != _SPACE)
        noise = torch.randn_like(centres) + torch.randn_like(centres[:, :1]) / 2
        return codes * is_told, centres + _COLUMN_JITTER * noise


def _rms(errors: Tensor, area: Tensor) -> Tensor:
    """The root of each line's mean squared error, averaged by area."""
    pixels = area.sum((1, 2, 3))
    squares = (errors.square() * area).sum((1, 2, 3)) / pixels
    return ((squares + 1e-6).sqrt() * pixels).sum() / pixels.sum()
