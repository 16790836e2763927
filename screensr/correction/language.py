"""A causal language model that only scores texts. It never writes, so no text can instruct it."""

import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoModelForCausalLM, AutoTokenizer

from screensr.core.errors import ScreensrError
from screensr.core.machine import has_cuda
from screensr.networks.hub import announce_download
from screensr.networks.precision import has_bfloat16

_TOKENS_A_PASS = 384
_LONGEST = 160
_PROBE = ("the cat sat on the mat", "the cat ran off", "a dog sat on the mat")


Tokens = tuple[int, ...]


class LanguageModel:
    def __init__(self, name: str, device: torch.device) -> None:
        self._device = device
        dtype = torch.bfloat16 if has_bfloat16(device) else torch.float32
        self._tokenizer, self._model = _load(name, dtype)
        self._model.to(device)
        self._packs = self._can_pack()

    def vocabulary(self) -> dict[str, float]:
        """Its whole-word tokens. Tokenizers number common ones first, so Zipf's law gives each a
        rough log frequency."""
        texts = self._tokenizer.batch_decode([[n, n] for n in range(len(self._tokenizer))])
        # Written twice, a token shows whether it starts a word even where a first space is dropped.
        pairs = (text.lower().split() for text in texts)
        words = dict.fromkeys(p[0] for p in pairs if len(p) == 2 and p[0].isalpha())
        return {word: -math.log(10 * (rank + 10)) for rank, word in enumerate(words)}

    def scores(self, texts: Sequence[str]) -> list[float]:
        """The log probability of each, as the start of a line."""
        if not texts:
            return []
        encoded = self._tokenizer(["\n" + text for text in texts], split_special_tokens=True)
        sequences = [tuple(tokens[:_LONGEST]) for tokens in encoded["input_ids"]]
        totals: dict[Tokens, float] = {}
        prefixes: dict[Tokens, None] = {}
        for tokens in sorted(set(sequences)):
            if prefixes and (len(prefixes) > _TOKENS_A_PASS or not self._packs):
                totals |= self._run(list(prefixes))
                prefixes = {}
            prefixes.update((tokens[:n], None) for n in range(1, len(tokens) + 1))
        totals |= self._run(list(prefixes))
        return [totals[tokens] for tokens in sequences]

    @torch.inference_mode()
    def _run(self, prefixes: list[Tokens]) -> dict[Tokens, float]:
        """Rival readings share most of their tokens, so the tree of their prefixes goes through
        in one pass, each token seeing only those on its own branch."""
        totals: dict[Tokens, float] = {prefix: 0.0 for prefix in prefixes if len(prefix) == 1}
        if not (children := [prefix for prefix in prefixes if len(prefix) > 1]):
            return totals
        places = {parent: n for n, parent in enumerate(dict.fromkeys(c[:-1] for c in children))}
        inputs = {"input_ids": torch.tensor([[parent[-1] for parent in places]])}
        if self._packs:
            mask = torch.full((len(places),) * 2, torch.finfo(self._model.dtype).min)
            for parent, place in places.items():
                if len(parent) > 1:
                    mask[place] = mask[places[parent[:-1]]]
                mask[place, place] = 0
            inputs["attention_mask"] = mask[None, None].to(self._model.dtype)
            inputs["position_ids"] = torch.tensor([[len(parent) - 1 for parent in places]])
        inputs = {name: tensor.to(self._device) for name, tensor in inputs.items()}
        chances = self._model(**inputs, use_cache=False).logits[0].log_softmax(1, torch.float32)
        picked = chances[[places[c[:-1]] for c in children], [c[-1] for c in children]]
        for child, chance in zip(children, picked.tolist(), strict=True):
            totals[child] = totals[child[:-1]] + chance
        return totals

    def _can_pack(self) -> bool:
        """Recurrent models, and some that place tokens by distance, ignore or refuse the mask."""
        self._packs = False
        plain = self.scores(_PROBE)
        self._packs = True
        try:
            return math.dist(plain, self.scores(_PROBE)) < 0.01 * abs(plain[0])
        except (RuntimeError, ValueError, TypeError, IndexError):
            return False


def _load(name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    """The hub is asked only if the model is not here yet. No code of the model's is run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()

    def load(local: bool) -> tuple[Any, Any]:
        options = {"local_files_only": local, "trust_remote_code": False}
        model = AutoModelForCausalLM.from_pretrained(name, dtype=dtype, **options)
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
            "check the name and the connection, or give a folder with --language-model"
        ) from error


@cache
def load_language_model(name: str, use_cuda: bool) -> LanguageModel:
    return LanguageModel(name, torch.device("cuda" if use_cuda and has_cuda() else "cpu"))
