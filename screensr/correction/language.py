"""A causal language model that only scores texts. It never writes, so no text can instruct it."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer, DynamicCache

from screensr.core.errors import ScreensrError
from screensr.networks.hub import announce_download
from screensr.networks.precision import has_bfloat16

_TOKENS_A_PASS = 384
_LONGEST = 256
_PROBE = ("the cat sat on the mat", "the cat ran off", "a dog sat on the mat")

type Tokens = tuple[int, ...]


class LanguageModel:
    def __init__(self, name: str, device: str) -> None:
        dtype = torch.bfloat16 if has_bfloat16(torch.device(device)) else torch.float32
        self._tokenizer, self._model = _load(name, dtype)
        self._model.to(device)
        self._shares_prefixes = self._can_share_prefixes()

    def vocabulary(self) -> dict[str, float]:
        """Its whole-word tokens. Tokenizers number common ones first, so Zipf's law gives each a
        rough log frequency."""
        texts = self._tokenizer.batch_decode([[n, n] for n in range(len(self._tokenizer))])
        # Written twice, a token shows whether it starts a word even where a first space is dropped.
        pairs = (text.lower().split() for text in texts)
        words = dict.fromkeys(p[0] for p in pairs if len(p) == 2 and p[0].isalpha())
        return {word: -math.log(10 * (rank + 10)) for rank, word in enumerate(words)}

    def scorer(self) -> Scorer:
        return Scorer(self._tokenizer, self._model, self._shares_prefixes)

    def _can_share_prefixes(self) -> bool:
        """Recurrent models, and some that place tokens by distance, ignore or refuse the mask."""
        plain = Scorer(self._tokenizer, self._model, False).scores(_PROBE)
        scorer = Scorer(self._tokenizer, self._model, True)
        try:
            scorer.scores(_PROBE[1:])
            return math.dist(plain, scorer.scores(_PROBE)) < 0.01 * abs(plain[0])
        except RuntimeError, ValueError, TypeError, IndexError, AttributeError:
            return False


class Scorer:
    """Rival readings share most of their tokens, so it keeps the tree of all prefixes so far in one
    key-value cache, where each token sees only its own branch. The cache only grows: use a new
    scorer for every few hundred words."""

    def __init__(self, tokenizer: Any, model: Any, shares_prefixes: bool) -> None:
        self._tokenizer, self._model, self._shares_prefixes = tokenizer, model, shares_prefixes
        self._totals: dict[Tokens, float] = {}
        self._branches: dict[Tokens, list[int]] = {(): []}
        """The places in the cache of each prefix's tokens."""
        self._cache = DynamicCache()

    def scores(self, texts: Sequence[str]) -> list[float]:
        """The log probability of each, as the start of a line."""
        if not texts:
            return []
        encoded = self._tokenizer(["\n" + text for text in texts], split_special_tokens=True)
        sequences = [tuple(tokens[:_LONGEST]) for tokens in encoded["input_ids"]]
        new: dict[Tokens, None] = {}
        for tokens in sorted(set(sequences)):
            self._totals[tokens[:1]] = 0
            prefixes = [tokens[:n] for n in range(2, len(tokens) + 1)]
            new |= {p: None for p in prefixes if p not in self._totals or not self._shares_prefixes}
            if len(new) > _TOKENS_A_PASS or not self._shares_prefixes:
                self._run(list(new))
                new = {}
        self._run(list(new))
        return [self._totals[tokens] for tokens in sequences]

    @torch.inference_mode()
    def _run(self, prefixes: list[Tokens]) -> None:
        """Score the last token of each, in one pass over the tokens before those."""
        if not prefixes:
            return
        rows = {parent: n for n, parent in enumerate(dict.fromkeys(p[:-1] for p in prefixes))}
        inputs = {"input_ids": torch.tensor([[parent[-1] for parent in rows]])}
        options: dict[str, Any] = {"use_cache": self._shares_prefixes}
        if self._shares_prefixes:
            inputs["attention_mask"] = self._mask(list(rows))
            inputs["position_ids"] = torch.tensor([[len(parent) - 1 for parent in rows]])
            options["cache"] = self._cache
        inputs = {name: tensor.to(self._model.device) for name, tensor in inputs.items()}
        log_probs = self._model(**inputs, **options).logits[0].log_softmax(1, torch.float32)
        picked = log_probs[[rows[p[:-1]] for p in prefixes], [p[-1] for p in prefixes]]
        for prefix, score in zip(prefixes, picked.tolist(), strict=True):
            self._totals[prefix] = self._totals[prefix[:-1]] + score

    def _mask(self, prefixes: list[Tokens]) -> torch.Tensor:
        """For their last tokens, which are about to join the cache."""
        cached, dtype = self._cache.get_seq_length(), self._model.dtype
        hidden = np.ones((len(prefixes), cached + len(prefixes)), bool)
        for row, prefix in enumerate(prefixes):
            self._branches[prefix] = [*self._branches[prefix[:-1]], cached + row]
            hidden[row, self._branches[prefix]] = False
        return torch.from_numpy(hidden)[None, None].to(dtype) * torch.finfo(dtype).min


def _load(name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    """The hub is asked only if the model is not here yet. No code is fetched from it: neither the
    model's own, nor the GPU kernels that transformers would load by default."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(local: bool) -> tuple[Any, Any]:
        options = {"local_files_only": local, "trust_remote_code": False}
        model = AutoModelForCausalLM.from_pretrained(
            name, dtype=dtype, use_kernels=False, **options
        )
        return AutoTokenizer.from_pretrained(name, **options), model

    try:
        return load(local=True)
    except Exception as error:  # Those of transformers, the hub and HTTP share no narrower base.
        if Path(name).exists() or name.startswith((".", "/")):
            raise ScreensrError(f"{name}: not a folder with a causal language model") from error
    announce_download(name)
    try:
        return load(local=False)
    except Exception as error:
        raise ScreensrError(
            f"{name}: the download failed, or it is no causal language model; "
            "check the name and the connection, or give a folder as `language_model`"
        ) from error


@cache
def load_language_model(name: str, device: str) -> LanguageModel:
    return LanguageModel(name, device)
