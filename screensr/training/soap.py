"""SOAP (Vyas et al., 2024): Adam in the eigenbasis of each layer's gradient covariance.

Neighbouring pixels and features are strongly correlated, which makes plain Adam crawl.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_LONGEST_ROTATED_SIDE = 1200
_REFRESH_STEPS = 32
_EARLY_REFRESHES = (2, 4, 8, 16)


class Soap(torch.optim.Optimizer):
    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float,
        betas: tuple[float, float] = (0.95, 0.99),
        weight_decay: float = 0.0,
    ) -> None:
        super().__init__(parameters, {"lr": lr, "betas": betas, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self._update(parameter, parameter.grad.reshape(len(parameter), -1), group)

    def _update(self, parameter: Tensor, gradient: Tensor, group: dict[str, Any]) -> None:
        state, (beta1, beta2) = self.state[parameter], group["betas"]
        is_matrix = parameter.ndim > 1
        if not state:
            state.update(_initial_state(gradient, is_matrix))
            return  # This gradient is diagonal in its own basis, and would give a useless step.
        state["count"] += 1
        rotated = _rotate(gradient, state["bases"])
        state["mean"].lerp_(rotated, 1 - beta1)
        state["square"].lerp_(rotated.square(), 1 - beta2)
        deviation = (state["square"] / (1 - beta2 ** state["count"])).sqrt_().add_(1e-12)
        direction = _rotate(state["mean"] / deviation, state["bases"], back=True)
        if is_matrix:
            parameter.mul_(1 - group["lr"] * group["weight_decay"])
        rate = group["lr"] / (1 - beta1 ** state["count"])
        parameter.sub_(direction.reshape(parameter.shape), alpha=rate)
        for side, covariance in state["covariances"].items():
            rows = gradient.T if side else gradient
            covariance.addmm_(rows, rows.T, beta=beta2, alpha=1 - beta2)
        if state["count"] % _REFRESH_STEPS == 0 or state["count"] in _EARLY_REFRESHES:
            _refresh_bases(state)


def _initial_state(gradient: Tensor, is_matrix: bool) -> dict[str, Any]:
    covariances = {
        side: rows @ rows.T
        for side, rows in enumerate((gradient, gradient.T))
        if is_matrix and len(rows) <= _LONGEST_ROTATED_SIDE
    }
    return {
        "count": 0,
        "mean": torch.zeros_like(gradient),
        "square": torch.zeros_like(gradient),
        "covariances": covariances,
        "bases": {
            side: torch.linalg.eigh(covariance.double())[1].flip(1).to(gradient)
            for side, covariance in covariances.items()
        },
    }


def _rotate(matrix: Tensor, bases: dict[int, Tensor], back: bool = False) -> Tensor:
    for side, basis in bases.items():
        turn = basis.T if back else basis
        matrix = matrix @ turn if side else turn.T @ matrix
    return matrix


def _refresh_bases(state: dict[str, Any]) -> None:
    """One round of orthogonal iteration, which tracks eigenvectors at less cost than solving."""
    mean = _rotate(state["mean"], state["bases"], back=True)
    for side, covariance in state["covariances"].items():
        product = covariance @ state["bases"][side]
        order = (product * state["bases"][side]).sum(0).argsort(descending=True)
        state["square"] = state["square"].index_select(side, order)
        state["bases"][side] = torch.linalg.qr(product[:, order])[0]
    state["mean"] = _rotate(mean, state["bases"])
