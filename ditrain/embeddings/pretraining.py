"""Trains language models on sentences, one a line, as flair's read them."""

import math
import shutil

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from ditrain import storage
from ditrain.arrays import Ints
from ditrain.embeddings.language_model import LanguageModel
from ditrain.embeddings.subwords import PIECES
from ditrain.embeddings.text import CODES, SYMBOLS
from ditrain.errors import InputError
from ditrain.optimising import matrices_of
from ditrain.settings.tagging import PretrainSettings
from ditrain.training import Batch, Trainer, shuffled

_HELD_OUT_WINDOWS = 512


def check_length(characters: int, settings: PretrainSettings) -> None:
    if characters < (least := 4 * settings.window + 1):
        raise InputError(f"The corpus has {characters} characters; pretraining needs {least}. Add text.")


def train_language_model(
    text: str, characters: int, forward: bool, settings: PretrainSettings, trainer: Trainer
) -> dict[str, float]:
    """Each window starts from a blank state, as each sentence will when the model gives features.

    `text` spells this many characters. In subwords a window is shorter, so that every model reads as much text.
    """
    source = storage.local(text)
    codes = np.memmap(source / CODES, np.uint16, "r")[:: 1 if forward else -1]
    torch.manual_seed(settings.seed)
    model = LanguageModel(storage.read_json(str(source / SYMBOLS)), forward, settings.hidden)
    in_pieces, window = (source / PIECES).exists(), math.ceil(settings.window * len(codes) / characters)
    numbers = np.arange(len(model.symbols)) if in_pieces else model.numbers
    windows = (len(codes) - 1) // window
    order = shuffled(windows, settings.seed, 0)
    held_out, rest = np.split(order, [min(_HELD_OUT_WINDOWS, windows // 20 + 1)])

    def loss_on(chosen: Ints) -> Tensor:
        positions = chosen * window + np.arange(window + 1)[:, None]
        symbols = torch.from_numpy(numbers[codes[positions]]).to(trainer.device)
        return cross_entropy(model.decoder(model(symbols[:-1])).flatten(0, 1), symbols[1:].flatten())

    def loss_of(batch: Batch) -> Tensor:
        return loss_on(rest[batch.rows(len(rest), settings.batch, settings.seed)])

    batches = math.ceil(settings.characters / (settings.batch * settings.window))
    rate, matrices = settings.learning_rate, matrices_of(model.rnn)
    trainer.fit(model, loss_of, batches, learning_rate=rate, seed=settings.seed, weight_decay=0.03, matrices=matrices)
    with torch.no_grad():
        perplexity = loss_on(held_out).exp().item()
    if trainer.rank == 0:
        with storage.new_files(trainer.folder) as draft:
            model.save(draft)
            if in_pieces:
                shutil.copy(source / PIECES, draft)
    return {"perplexity": round(perplexity, 3)}
