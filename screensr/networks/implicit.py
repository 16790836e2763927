"""ITSRN's decoder, which is a function of continuous position and so takes any scale."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_QUERIES_AT_ONCE = 2048
_CENTRE_LOGIT = 6


def _score(inputs: int, width: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, width), nn.GELU(), nn.Linear(width, 1))


def locate(small: int, large: int, device: torch.device | None = None) -> tuple[Tensor, Tensor]:
    """For each of `large` pixels along an axis: the nearest of `small`, and the offset from it in
    halves of those. Whole numbers until the last step, so that equal offsets are equal."""
    centres = (2 * torch.arange(large, device=device) + 1) * small
    nearest = centres // (2 * large)
    return nearest, (centres - (2 * nearest + 1) * large) / large


class ImplicitTransformer(nn.Module):
    """Maps an output pixel's offset from a feature, and the scale, to the matrix that turns that
    feature's 3×3 neighbourhood into the pixel's difference from the input.

    With `ensemble` the four nearest features are blended by a learnt score, not only the nearest.
    """

    def __init__(self, channels: int, width: int, layers: int, ensemble: bool) -> None:
        super().__init__()
        hidden = [nn.Linear(width if n else 4, width) for n in range(layers)]
        last = nn.Linear(width, 3 * channels * 9, bias=ensemble)
        # Large early weights tell the offsets apart from the start; small late ones start near 0.
        for n, layer in enumerate(hidden):
            layer.weight.data *= 2 if n else 6
        for parameter in last.parameters():
            parameter.data *= 0.02
        self.mlp = nn.Sequential(*(m for layer in hidden for m in (layer, nn.GELU())), last)
        self.score = _score(2, width) if ensemble else None

    def forward(self, offsets: Tensor, scale: float) -> tuple[Tensor, Tensor]:
        """For (Q, 2) offsets from the nearest feature: the (K, Q, 2) steps from that to each of the
        K features used, and their weighted matrices, (K, Q, 3, channels, 3, 3)."""
        sides = torch.arange(1 if self.score is None else 2, device=offsets.device)
        steps = torch.cartesian_prod(sides, sides)[:, None] * torch.where(offsets < 0, -1, 1)
        offsets = offsets - 2 * steps
        with torch.autocast(offsets.device.type, enabled=False):
            matrices = self.mlp(torch.cat([offsets, torch.full_like(offsets, 1 / scale)], 2)) / 16
            if self.score is not None:
                matrices = matrices * self.score(offsets).softmax(0)
        return steps.long(), matrices.unflatten(2, (3, -1, 3, 3))

    def kernel(self, scale: int) -> Tensor:
        """At a whole scale the offsets repeat, so the matrices are a convolution's weights: 3×3,
        or 5×5 with the ensemble."""
        like = next(self.parameters())
        along = locate(1, scale, like.device)[1].to(like)
        steps, matrices = self.forward(torch.cartesian_prod(along, along).view(-1, 2), scale)
        if self.score is not None:
            placed = [
                functional.pad(matrix, (1 + x, 1 - x, 1 + y, 1 - y))
                for matrix, (y, x) in zip(
                    matrices.flatten(0, 1), steps.view(-1, 2).tolist(), strict=True
                )
            ]
            matrices = torch.stack(placed).unflatten(0, steps.shape[:2])
        return matrices.sum(0).transpose(0, 1).flatten(0, 1)

    def query(self, features: Tensor, small: Tensor, scale: float) -> Tensor:
        """The picture at any scale, one pixel at a time."""
        size = [round(side * scale) for side in small.shape[2:]]
        (rows, down), (columns, across) = map(locate, small.shape[2:], size, strict=True)
        nearest = torch.cartesian_prod(rows, columns).to(small.device)
        offsets = torch.cartesian_prod(down, across).to(small)
        windows = functional.pad(features, (2,) * 4).unfold(2, 3, 1).unfold(3, 3, 1)
        pixels = []
        for at, offset in zip(
            *(t.split(_QUERIES_AT_ONCE) for t in (nearest, offsets)), strict=True
        ):
            steps, matrices = self.forward(offset, scale)
            y, x = (at + steps + 1).unbind(2)
            change = torch.einsum("nckqij,kqpcij->npq", windows[:, :, y, x], matrices)
            pixels.append(change + small[:, :, at[:, 0], at[:, 1]])
        return torch.cat(pixels, 2).view(len(small), 3, *size)


class PositionEncoding(nn.Module):
    """Blends each output pixel with its eight neighbours, by a learnt function of their offsets."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = _score(4, width)

    def forward(self, large: Tensor, scale: float) -> Tensor:
        steps = torch.cartesian_prod(*[torch.arange(-1, 2)] * 2).to(large)
        with torch.autocast(large.device.type, enabled=False):
            logits = self.score(torch.cat([2 * steps, torch.ones_like(steps)], 1) / scale)[:, 0]
            # It starts close to the identity, since a blur would have to be unlearnt.
            weights = (logits + _CENTRE_LOGIT * (steps == 0).all(1)).softmax(0)
            padded = functional.pad(large, (1,) * 4, "replicate")
            return functional.conv2d(padded, weights.view(3, 3).repeat(3, 1, 1, 1), groups=3)
