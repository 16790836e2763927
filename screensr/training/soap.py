"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each layer's gradient covariance.

Neighbouring pixels and features are strongly correlated, which makes plain Adam crawl. Layers of
one shape are updated together, since a GPU would otherwise spend its time launching tiny kernels.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_LONGEST_ROTATED_SIDE = 1200
_EARLY_REFRESHES = (2, 4, 8, 16)
_SETTLED_STEPS = 1024
_REFRESH_STEPS = {False: 32, True: 128}
"""By whether the bases have settled."""

type State = dict[str, Any]


class Soap(torch.optim.Optimizer):
    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float,
        betas: tuple[float, float] = (0.95, 0.99),
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(parameters, {"lr": lr, "betas": betas, "weight_decay": weight_decay})
        self._stacks: dict[tuple[Tensor, ...], State] = {}

    def load_state_dict(self, state_dict: State) -> None:
        super().load_state_dict(state_dict)
        self._stacks.clear()

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        stacks, self._stacks = self._stacks, {}
        for group in self.param_groups:
            alike: dict[tuple[torch.Size, int], list[Tensor]] = {}
            for parameter in (p for p in group["params"] if p.grad is not None):
                if state := self.state[parameter]:
                    state["count"] += 1
                    alike.setdefault((parameter.shape, state["count"]), []).append(parameter)
                else:  # This gradient is diagonal in its own basis, and would give a useless step.
                    state.update(_initial_state(parameter.grad))
            for (_, count), parameters in alike.items():
                key = tuple(parameters)
                self._stacks[key] = stacks.get(key) or _stack([self.state[p] for p in parameters])
                _update(parameters, self._stacks[key], count, group)


def _initial_state(gradient: Tensor) -> State:
    matrix = gradient.reshape(len(gradient), -1)
    covariances = {
        side: rows @ rows.T
        for side, rows in enumerate((matrix, matrix.T))
        if gradient.ndim > 1 and len(rows) <= _LONGEST_ROTATED_SIDE
    }
    return {
        "count": 0,
        "mean": torch.zeros_like(matrix),
        "square": torch.zeros_like(matrix),
        "covariances": covariances,
        "bases": {
            side: torch.linalg.eigh(covariance.double())[1].flip(1).to(matrix)
            for side, covariance in covariances.items()
        },
    }


def _stack(states: list[Any]) -> Any:
    """The states' tensors stacked. Each state becomes a view of its row, and so stays current."""
    stacked = {}
    for name, first in states[0].items():
        if isinstance(first, dict):
            stacked[name] = _stack([state[name] for state in states])
        elif isinstance(first, Tensor):
            stacked[name] = torch.stack([state[name] for state in states])
            for state, row in zip(states, stacked[name], strict=True):
                state[name] = row
    return stacked


def _update(parameters: list[Tensor], state: State, count: int, group: dict[str, Any]) -> None:
    beta1, beta2 = group["betas"]
    gradient = torch.stack([p.grad for p in parameters if p.grad is not None])
    shape, gradient = gradient.shape, gradient.reshape(state["mean"].shape)
    rotated = _rotate(gradient, state["bases"])
    state["mean"].lerp_(rotated, 1 - beta1)
    state["square"].lerp_(rotated.square(), 1 - beta2)
    deviation = (state["square"] / (1 - beta2**count)).sqrt_().add_(1e-12)
    direction = _rotate(state["mean"] / deviation, state["bases"], back=True)
    weights = torch.stack(parameters)
    if parameters[0].ndim > 1:
        weights.mul_(1 - group["lr"] * group["weight_decay"])
    weights.sub_(direction.reshape(shape), alpha=group["lr"] / (1 - beta1**count))
    torch._foreach_copy_(parameters, weights.unbind())
    for side, covariance in state["covariances"].items():
        rows = gradient.mT if side else gradient
        covariance.baddbmm_(rows, rows.mT, beta=beta2, alpha=1 - beta2)
    if count % _REFRESH_STEPS[count > _SETTLED_STEPS] == 0 or count in _EARLY_REFRESHES:
        _refresh_bases(state)


def _rotate(matrices: Tensor, bases: dict[int, Tensor], back: bool = False) -> Tensor:
    for side, basis in bases.items():
        turn = basis.mT if back else basis
        matrices = matrices @ turn if side else turn.mT @ matrices
    return matrices


def _refresh_bases(state: State) -> None:
    """One round of orthogonal iteration, which tracks eigenvectors at less cost than solving."""
    if not state["bases"]:
        return
    mean = _rotate(state["mean"], state["bases"], back=True)
    for side, covariance in state["covariances"].items():
        product = covariance @ state["bases"][side]
        order = (product * state["bases"][side]).sum(1).argsort(descending=True)
        state["square"].copy_(state["square"].take_along_dim(order.unsqueeze(2 - side), 1 + side))
        state["bases"][side].copy_(torch.linalg.qr(product.take_along_dim(order[:, None], 2))[0])
    state["mean"].copy_(_rotate(mean, state["bases"]))
