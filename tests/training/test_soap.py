"""The optimiser."""

import copy

import torch

from screensr.training.soap import Soap


def test_soap_solves_an_ill_conditioned_problem_that_stalls_adam():
    def error(optimiser):
        torch.manual_seed(0)
        inputs = torch.randn(256, 16) * torch.logspace(0, -2.5, 16) @ torch.randn(16, 16)
        truth, weight = torch.randn(8, 16), torch.zeros(8, 16, requires_grad=True)
        optimiser = optimiser([weight], 0.05)
        for _ in range(300):
            optimiser.zero_grad()
            (inputs @ (weight - truth).T).square().mean().backward()
            optimiser.step()
        return (weight - truth).square().mean().item()

    assert error(Soap) < error(torch.optim.Adam) / 5


def test_layers_of_one_shape_move_as_they_would_alone_and_across_a_restart():
    torch.manual_seed(0)
    gradients = torch.randn(40, 3, 6, 6).double()
    together, alone = ([torch.ones(6, 6).double() for _ in range(3)] for _ in range(2))
    shared, separate = Soap(together, 0.01), [Soap([weight], 0.01) for weight in alone]
    for step, rows in enumerate(gradients):
        if step == 20:
            saved, shared = copy.deepcopy(shared.state_dict()), Soap(together, 0.01)
            shared.load_state_dict(saved)
        for first, second, gradient in zip(together, alone, rows, strict=True):
            first.grad = second.grad = gradient
        for optimiser in (shared, *separate):
            optimiser.step()
    torch.testing.assert_close(together, alone)
    assert (together[0] - 1).abs().max() > 0.01
