"""Trains character language models on sentences, one a line, as flair's read them."""

import math
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ditrain import storage
from ditrain.arrays import Ints
from ditrain.documents import Document, batched
from ditrain.embeddings.language_model import UNKNOWN, LanguageModel
from ditrain.errors import InputError
from ditrain.settings import PretrainSettings
from ditrain.text.characters import LAST_CODE
from ditrain.text.sentences import Sentences
from ditrain.text.tokens import code_points
from ditrain.training import Trainer, batch_rows, shuffled

_SYMBOLS = 275  # as in the paper, and in flair's own character dictionary
_HELD_OUT_WINDOWS = 512


def write_text(documents: Iterable[Document], folder: Path) -> int:
    """Writes the sentences as 16-bit code points, and the commonest characters. Returns the length."""
    counts = np.zeros(LAST_CODE + 1, np.int64)
    with (folder / "text.u16").open("wb") as file:
        for batch in batched(documents):
            lines = [" ".join(text.split()) for text in Sentences.split(batch).texts()]
            codes = np.minimum(code_points("\n".join([*lines, ""])), LAST_CODE).astype(np.uint16)
            counts += np.bincount(codes, minlength=len(counts))
            codes.tofile(file)
    common = [chr(code) for code in np.argsort(-counts, kind="stable")[: _SYMBOLS - 1] if counts[code]]
    storage.write_json(str(folder / "symbols.json"), [UNKNOWN, *common])
    return int(counts.sum())


def check_length(characters: int, settings: PretrainSettings) -> None:
    if characters < (least := 4 * settings.window + 1):
        raise InputError(f"The corpus has {characters} characters; pretraining needs {least}. Add text.")


def train_language_model(text: str, forward: bool, settings: PretrainSettings, trainer: Trainer) -> dict[str, float]:
    """Each window starts from a blank state, as each sentence will when the model gives features."""
    source = storage.local(text)
    codes = np.memmap(source / "text.u16", np.uint16, "r")[:: 1 if forward else -1]
    torch.manual_seed(settings.seed)
    model = LanguageModel(storage.read_json(str(source / "symbols.json")), forward, settings.hidden)
    windows = (len(codes) - 1) // settings.window
    order = shuffled(windows, settings.seed, 0)
    held_out, rest = np.split(order, [min(_HELD_OUT_WINDOWS, windows // 20 + 1)])

    def loss_on(chosen: Ints) -> Tensor:
        positions = chosen * settings.window + np.arange(settings.window + 1)[:, None]
        symbols = torch.from_numpy(model.numbers[codes[positions]]).to(trainer.device)
        return cross_entropy(model.decoder(model(symbols[:-1])).flatten(0, 1), symbols[1:].flatten())

    def loss_of(number: int) -> Tensor:
        return loss_on(rest[batch_rows(number, len(rest), settings.batch, settings.seed)])

    batches = math.ceil(settings.characters / (settings.batch * settings.window))
    trainer.fit(model, loss_of, batches, learning_rate=settings.learning_rate, seed=settings.seed)
    with torch.no_grad():
        perplexity = loss_on(held_out).exp().item()
    if trainer.rank == 0:
        with storage.new_files(trainer.folder) as draft:
            model.save(draft)
    return {"perplexity": round(perplexity, 3)}
