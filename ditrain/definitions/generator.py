"""Generates with CTranslate2 in 8 bits, which needs neither torch nor transformers."""

from collections.abc import Sequence
from pathlib import Path

import ctranslate2
from tokenizers import Tokenizer

from ditrain.settings.linking import DefineSettings

_BATCH = 64


class Generator:
    def __init__(self, folder: Path, settings: DefineSettings, device: str) -> None:
        self._settings = settings
        self._translator = ctranslate2.Translator(str(folder), device, compute_type="int8")
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(settings.max_tokens)
        # BART's answers open with the same marker as its prompts; left alone, it can repeat that for ever.
        self._opening = self._tokenizer.encode("").tokens[:1]

    def __call__(self, prompts: Sequence[str]) -> list[str]:
        results = self._translator.translate_batch(
            [encoding.tokens for encoding in self._tokenizer.encode_batch(list(prompts))],
            [self._opening] * len(prompts),
            max_batch_size=_BATCH,
            beam_size=self._settings.beams,
            max_decoding_length=self._settings.max_tokens,
            no_repeat_ngram_size=3,
            use_vmap=True,
        )
        answers = [[self._tokenizer.token_to_id(token) for token in result.hypotheses[0]] for result in results]
        return [text.strip() for text in self._tokenizer.decode_batch(answers)]
