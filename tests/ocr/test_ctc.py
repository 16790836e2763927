"""CTC's scores and alignments, against every path of a small output."""

import itertools
import re

import numpy as np
import pytest

from screensr.networks.alphabet import SYMBOLS
from screensr.ocr.ctc import align, best_path, log_likelihoods

CODES = [SYMBOLS.index(symbol) for symbol in ("", " ", "a", "é")]


def output(seed, steps):
    """Random log probabilities, and for each text the probabilities of the paths that spell it."""
    probs = np.full((steps, len(SYMBOLS)), 1e-30)
    probs[:, CODES] = np.random.default_rng(seed).dirichlet(np.ones(len(CODES)), steps)
    paths = {}
    for path in itertools.product(CODES, repeat=steps):
        text = "".join(SYMBOLS[code] for code, _ in itertools.groupby(path))
        paths.setdefault(text, {})[path] = probs[range(steps), path].prod()
    return np.log(probs), paths


def test_a_text_scores_all_its_paths_whatever_else_is_in_the_batch():
    windows, texts, expected = [], [], []
    for steps in (2, 4, 6):
        log_probs, paths = output(steps, steps)
        totals = {}
        for text, spelling in paths.items():
            single = re.sub(" +", " ", text)
            totals[single] = totals.get(single, 0) + sum(spelling.values())
        windows += [log_probs] * len(totals)
        texts += totals
        expected += totals.values()
    assert np.exp(log_likelihoods(windows, texts)) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(3))
def test_the_alignment_is_the_likeliest_path_that_spells_the_text(seed):
    log_probs, paths = output(seed, 6)
    for text in ["a", "aé", "aa", "é a"]:
        spelling = paths[f" {text} "]
        _, starts, stops = best_path(np.eye(len(SYMBOLS))[list(max(spelling, key=spelling.get))])
        assert align(log_probs, text).tolist() == np.stack([starts, stops], 1)[1:-1].tolist()


def test_a_text_with_no_room_has_no_alignment():
    assert align(output(0, 4)[0], "aa") is None
