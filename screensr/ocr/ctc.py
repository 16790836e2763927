"""Decoding and scoring CTC's output: log probabilities of shape (steps, SYMBOLS)."""

import itertools
from collections.abc import Sequence

import numpy as np

from screensr.networks.alphabet import SYMBOLS, symbol_codes

SPACE = SYMBOLS.index(" ")

_BATCH = 64


def best_path(log_probs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The likeliest path's symbols, the first step of each, and the step after its last."""
    path = log_probs.argmax(1)
    edges = np.flatnonzero(np.diff(path, prepend=-1, append=-1))
    kept = path[edges[:-1]] != 0
    return path[edges[:-1]][kept], edges[:-1][kept], edges[1:][kept]


def log_likelihoods(windows: Sequence[np.ndarray], texts: Sequence[str]) -> np.ndarray:
    """The log probability that each window says its text. Several spaces in a row count as one."""
    order = sorted(range(len(texts)), key=lambda number: len(windows[number]))
    scores = np.zeros(len(texts))
    for batch in map(list, itertools.batched(order, _BATCH, strict=False)):
        scores[batch] = _forward([windows[n] for n in batch], [texts[n] for n in batch])
    return scores


def _forward(windows: list[np.ndarray], texts: list[str]) -> np.ndarray:
    """CTC's forward algorithm. A text's states are its characters, with a blank around each."""
    states = np.zeros((len(texts), 2 * max(map(len, texts)) + 1), np.intp)
    probs = np.zeros((max(map(len, windows)), *states.shape))
    probs[:, :, ::2] = 1  # A short window goes on with blanks.
    for number, (window, text) in enumerate(zip(windows, texts, strict=True)):
        states[number, 1 : 2 * len(text) : 2] = symbol_codes(text)
        probs[: len(window), number] = np.exp(window[:, states[number]])
    may_skip = states[:, 2:] != states[:, :-2]
    may_return = states[:, :-1] == SPACE
    reached = np.zeros(states.shape)
    reached[:, 0] = 1
    for step in probs:
        before = reached.copy()
        reached[:, 1:] += before[:, :-1]
        reached[:, 2:] += before[:, :-2] * may_skip
        reached[:, :-1] += before[:, 1:] * may_return
        reached *= step
    rows, ends = np.arange(len(texts)), np.array([2 * len(text) for text in texts])
    total = reached[rows, ends] + reached[rows, ends - 1] * (ends > 0)
    return np.asarray(np.log(total.clip(1e-300)))


def align(log_probs: np.ndarray, text: str) -> np.ndarray | None:
    """(characters, 2): each one's first step and the step after its last, on the likeliest path
    that spells `text` between two spaces. None if there are too few steps."""
    codes = symbol_codes(f" {text} ")
    found, starts, stops = best_path(log_probs)
    if found.tolist() == codes:
        return np.stack([starts, stops], 1)[1:-1]
    states = np.zeros(2 * len(codes) + 1, np.intp)
    states[1::2] = codes
    ways = np.full((3, len(states)), -np.inf)
    skip_cost = np.where(states[2:] != states[:-2], 0, -np.inf)
    ways[0, 0], moves = 0, []
    for row in log_probs[:, states]:
        ways[1, 1:], ways[2, 2:] = ways[0, :-1], ways[0, :-2] + skip_cost
        moves.append(ways.argmax(0))
        ways[0] = ways.max(0) + row
    path = [len(states) - 2 + int(ways[0, -2:].argmax())]
    if ways[0, path[0]] == -np.inf:
        return None
    for move in moves[:0:-1]:
        path.append(path[-1] - move[path[-1]])
    wanted = 3 + 2 * np.arange(len(text))
    return np.stack([np.searchsorted(path[::-1], wanted, side) for side in ("left", "right")], 1)
