"""The paper's subword flair: a language model over SentencePiece's pieces in place of characters."""

import io
import random
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from sentencepiece import SentencePieceProcessor, SentencePieceTrainer
from torch import Tensor, nn

from ditrain import storage
from ditrain.arrays import Ints, bounds_of, ranges
from ditrain.embeddings.language_model import LanguageModel, Spelling
from ditrain.embeddings.text import CODES, SYMBOLS, RawText
from ditrain.errors import InputError
from ditrain.text.sentences import Sentences

PIECES = "pieces.model"
_BREAK = 1  # the piece between two sentences
_MAX_TOKEN = 100
_SAMPLE_CHARACTERS = 20_000_000


def write_pieces(text: Path, characters: int, size: int, folder: Path) -> int:
    """Learns the pieces, and writes the text again in them. Returns its length."""
    source, model, draw = RawText(text), io.BytesIO(), random.Random(0)

    def sample() -> Iterator[str]:
        lines = (line for part in source.parts() for line in part.texts())
        return (line for line in lines if draw.random() * characters < _SAMPLE_CHARACTERS)

    try:
        SentencePieceTrainer.train(
            sentence_iterator=sample(),
            model_writer=model,
            vocab_size=size,
            hard_vocab_limit=False,
            bos_id=_BREAK,
            eos_id=-1,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            remove_extra_whitespaces=False,
            num_threads=2,  # the pieces depend on it
            minloglevel=2,
        )
    except RuntimeError:
        raise InputError(f"The corpus cannot be spelt in {size} subwords. Ask for more, or add text.") from None
    (folder / PIECES).write_bytes(model.getvalue())
    pieces = SentencePieceProcessor(model_proto=model.getvalue())
    storage.write_json(str(folder / SYMBOLS), pieces.id_to_piece(list(range(len(pieces)))))
    with (folder / CODES).open("wb") as file:
        for part in source.parts():
            spell(pieces, part).symbols[1:].astype(np.uint16).tofile(file)
        return file.tell() // 2


def spell(pieces: SentencePieceProcessor, sentences: Sentences) -> Spelling:
    """Each token is cut up by itself, so that it has pieces of its own. One break parts two sentences."""
    tokens, bounds = sentences.tokens, sentences.bounds
    spaced = np.append(True, tokens.starts[1:] > tokens.ends[:-1]).tolist()
    numbers: dict[str, int] = {}
    words = (" " * space + word[:_MAX_TOKEN] for space, word in zip(spaced, tokens.words(), strict=True))
    kinds: Ints = np.array([numbers.setdefault(word, len(numbers)) for word in words])
    cut = [ids or [0] for ids in pieces.encode([word.encode(errors="replace") for word in numbers], num_threads=1)]
    cuts = bounds_of([len(ids) for ids in cut])
    sizes, gaps = np.diff(cuts)[kinds], np.zeros(len(tokens), np.int64)
    gaps[bounds[:-1]] = 1
    ends = np.cumsum(sizes + gaps)
    starts, symbols = ends - sizes, np.full(ends[-1] + 1, _BREAK)
    symbols[ranges(starts, ends)] = np.concatenate(cut)[ranges(cuts[kinds], cuts[kinds + 1])]
    return Spelling(symbols, starts[bounds[:-1]] - 1, ends[bounds[1:] - 1], starts, ends - 1)


class SubwordEmbedding(nn.Module):
    """The model's state once it has read a token's pieces."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.model, self._pieces = LanguageModel.load(folder), SentencePieceProcessor(str(folder / PIECES))
        self.width = self.model.rnn.hidden_size

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        (folder / PIECES).write_bytes(self._pieces.serialized_model_proto())

    def forward(self, sentences: Sentences) -> Tensor:
        return self.model.read(spell(self._pieces, sentences), sentences.bounds)
