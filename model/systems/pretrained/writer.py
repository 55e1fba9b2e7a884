"""Beam search over the fine-tuned model, by CTranslate2."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from ctranslate2 import Translator
from tokenizers import Tokenizer

from model.systems.pretrained.spelling import Speller, restore
from model.training.hardware import choose_device
from pipeline.runtime.cores import threads

BACKBONE, WRITER = "backbone", "writer"
"""Folders in a run: the backbone's configuration and tokeniser, and CTranslate2's model."""
SHORTLISTS = "shortlists.txt"
"""In BACKBONE: the tokens that the search may write, which spares it most of the output layer."""
STEM = 4
HYPOTHESES = {"cpu": 128, "cuda": 2048}
"""How many one search holds at once."""


class Draft(NamedTuple):
    text: str
    score: float
    """Its log probability, over its length in tokens to the power of the length penalty."""


class Writer:
    def __init__(self, model: Path, backbone: Path, device: str) -> None:
        self.tokeniser = Tokenizer.from_file(str(backbone / "tokenizer.json"))
        self.speller, hardware = Speller(self.tokeniser), choose_device(device)
        # T5 overflows in 16-bit floats, so the activations stay in 32.
        self.translator = Translator(
            str(model),
            hardware.type,
            device_index=hardware.index or 0,
            compute_type="int8_float32",
            inter_threads=threads() if hardware.type == "cpu" else 1,
            intra_threads=1,
        )

    def write(self, sources: Sequence[str], beam: int, length_penalty: float) -> list[list[Draft]]:
        """`beam` texts for each source, the likeliest first."""
        stand_ins = list(map(self.speller.stand_ins, sources))
        respelt = list(map(self.speller.respell, sources, stand_ins))
        tokens = [encoding.tokens for encoding in self.tokeniser.encode_batch(respelt)]
        longest = min(max(map(len, tokens)), self.speller.LONGEST)
        results = self.translator.translate_batch(
            tokens,
            max_batch_size=max(1, HYPOTHESES[self.translator.device] // beam),
            beam_size=beam,
            num_hypotheses=beam,
            length_penalty=length_penalty,
            max_input_length=longest,
            max_decoding_length=min(2 * longest + 20, self.speller.LONGEST),
            use_vmap=True,
            disable_unk=True,
            return_scores=True,
        )
        return [
            [
                Draft(restore(self._text(hypothesis), names), score)
                for hypothesis, score in zip(result.hypotheses, result.scores, strict=True)
            ]
            for result, names in zip(results, stand_ins, strict=True)
        ]

    def _text(self, tokens: list[str]) -> str:
        numbers = (self.tokeniser.token_to_id(token) for token in tokens)
        return self.tokeniser.decode([number for number in numbers if number is not None]).strip()


def write_shortlists(tokeniser: Tokenizer, common: Iterable[int], path: Path) -> None:
    """Any text may use the `common` tokens, and those that start as one of its source's does.

    So "treatment" in a predicate allows "treats", which the corpus may never have used.
    """
    vocabulary = tokeniser.get_vocab()
    families = defaultdict(list)
    for token in sorted(vocabulary, key=vocabulary.__getitem__):
        families[token.lstrip("▁Ġ").lower()[:STEM]].append(token)
    lines = ["\t" + " ".join(filter(None, map(tokeniser.id_to_token, common)))]
    lines += [f"{token}\t{' '.join(family)}" for family in families.values() for token in family]
    path.write_text("\n".join(lines) + "\n", "utf-8")
