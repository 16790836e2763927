"""What training can minimise. A new loss is a function of a Pair, and one line in the table."""

from collections.abc import Callable, Mapping

from torch import Tensor, nn

from screensr.training.losses import adversarial, legibility, perceptual, pixel, ssim
from screensr.training.losses.pair import Pair

Loss = Callable[[Pair], Tensor]

LOSSES: dict[str, Loss | type[nn.Module]] = {
    "rms": pixel.rms,
    "l1": pixel.l1,
    "charbonnier": pixel.charbonnier,
    "weighted-l1": pixel.weighted_l1,
    "fft": pixel.fft,
    "edge": pixel.edge,
    "ssim": ssim.ssim,
    "vgg": perceptual.vgg,
    "lpips": perceptual.lpips,
    "cer": legibility.cer,
    "teacher": pixel.teacher,
    "adversarial": adversarial.Adversarial,
}
"""A class is a loss with a state, which is saved with the run."""


class Objective(nn.Module):
    def __init__(self, weights: Mapping[str, float], starts: Mapping[str, float]) -> None:
        """`starts` holds the share of the schedule after which a loss joins in."""
        super().__init__()
        if unknown := {*weights, *starts} - set(LOSSES):
            raise ValueError(f"unknown loss {min(unknown)!r}; choose from {', '.join(LOSSES)}")
        if all(starts.get(name, 0) > 0 for name in weights):
            raise ValueError("one loss must apply from the start")
        self._weights, self._starts = weights, starts
        self._terms: dict[str, Loss] = {}
        for name in weights:
            loss = LOSSES[name]
            self._terms[name] = term = loss() if isinstance(loss, type) else loss
            if isinstance(term, nn.Module):
                self.add_module(name, term)

    def forward(self, pair: Pair, done: float) -> Tensor:
        active = [name for name in self._terms if done >= self._starts.get(name, 0)]
        terms = (self._weights[name] * self._terms[name](pair) for name in active)
        return sum(terms, pair.area.new_zeros(()))
