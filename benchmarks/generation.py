"""Generating definitions, beside batched `generate` of transformers with the same weights and decoding settings.

python benchmarks/generation.py VOCABULARY [--examples N] [--prompts N]

A generator is first fine-tuned on N pairs, from MeSH to Wikipedia. All run on one thread, on held-out prompts.
"""

import argparse
import copy
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

from ditrain.definitions.finetuning import export, fine_tuned
from ditrain.definitions.generator import Generator
from ditrain.definitions.pairs import Direction, split_pairs
from ditrain.definitions.rouge import rouge_l
from ditrain.settings.inputs import VocabularySettings
from ditrain.settings.linking import PAPER_SOURCES, DefineSettings
from ditrain.training import Trainer
from ditrain.vocabulary.reading import read_vocabulary

BATCH = 64


@torch.inference_mode()
def stock(model, tokenizer, settings: DefineSettings, prompts: list[str]) -> list[str]:
    written = []
    for first in range(0, len(prompts), BATCH):
        options = {"max_length": settings.max_tokens, "truncation": True, "padding": True, "return_tensors": "pt"}
        output = model.generate(
            **tokenizer(prompts[first : first + BATCH], **options),
            num_beams=settings.beams,
            max_new_tokens=settings.max_tokens,
            no_repeat_ngram_size=3,
            forced_eos_token_id=None,
        )
        written += tokenizer.batch_decode(output, skip_special_tokens=True)
    return written


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vocabulary")
    parser.add_argument("--examples", type=int, default=320)
    parser.add_argument("--prompts", type=int, default=192)
    given = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    settings = DefineSettings(examples=given.examples, layers=2, max_tokens=40, learning_rate=3e-4)
    vocabulary = read_vocabulary(VocabularySettings(files=given.vocabulary))
    pairs, held_out = split_pairs(vocabulary, Direction(*PAPER_SOURCES), given.prompts)
    prompts, wanted = map(list, zip(*sorted(held_out, key=lambda pair: len(pair[0])), strict=True))
    with tempfile.TemporaryDirectory() as folder:
        model, tokenizer, common = fine_tuned(pairs, settings, Trainer(folder))
        export(model, tokenizer, common, Path(folder, "generator"))
        tools: dict[str, Callable[[list[str]], list[str]]] = {
            "ditrain": Generator(Path(folder, "generator"), settings, "cpu"),
            "transformers, float32": partial(stock, model, tokenizer, settings),
        }
        if torch.cpu._is_avx512_bf16_supported():  # emulated, it is slower than float32
            tools["transformers, bfloat16"] = partial(stock, copy.deepcopy(model).bfloat16(), tokenizer, settings)
        for name, tool in tools.items():
            started = time.perf_counter()
            written = tool(prompts)
            rate = len(prompts) / (time.perf_counter() - started)
            print(f"{name}: {rate:.2f} a second, ROUGE-L {rouge_l(written, wanted)}")


if __name__ == "__main__":
    main()
