"""Fine-tunes BART from one source's definitions to another's, and stores it for CTranslate2."""

import math
import tempfile
from pathlib import Path

import numpy as np
from ctranslate2.converters import TransformersConverter
from torch import Tensor
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from ditrain import storage
from ditrain.definitions.generator import Generator
from ditrain.definitions.pairs import Direction, Pair, split_pairs
from ditrain.definitions.rouge import rouge_l
from ditrain.hub import model_folder, quiet_transformers
from ditrain.settings import DefineSettings
from ditrain.training import Trainer, pick
from ditrain.vocabulary.store import Vocabulary

_IGNORED = -100


def train_generator(vocabulary: str, way: Direction, settings: DefineSettings, trainer: Trainer) -> dict[str, float]:
    quiet_transformers()
    pairs, held_out = split_pairs(Vocabulary.load(storage.local(vocabulary)), way, settings.held_out)
    pairs.sort(key=lambda pair: (min(len(pair[1]), 4 * settings.max_tokens) // 40, len(pair[0])))
    batches = np.array_split(np.arange(len(pairs)), math.ceil(len(pairs) / settings.batch))
    source = model_folder(settings.model)
    tokenizer, model = AutoTokenizer.from_pretrained(source), AutoModelForSeq2SeqLM.from_pretrained(source)
    # A few thousand pairs have nothing to teach 50,000 word vectors, which are a quarter of the weights.
    model.get_input_embeddings().requires_grad_(False)

    def loss_of(number: int) -> Tensor:
        prompts, answers = zip(*(pairs[row] for row in batches[pick(number, len(batches), settings.seed)]), strict=True)
        options = {
            "max_length": settings.max_tokens,
            "truncation": True,
            "padding": True,
            "return_tensors": "pt",
        }
        inputs, targets = (tokenizer(list(texts), **options).to(trainer.device) for texts in (prompts, answers))
        labels = targets.input_ids.masked_fill(targets.attention_mask == 0, _IGNORED)
        loss: Tensor = model(inputs.input_ids, inputs.attention_mask, labels=labels, use_cache=False).loss
        return loss

    count = math.ceil(settings.examples / settings.batch)
    trainer.fit(model, loss_of, count, learning_rate=settings.learning_rate, seed=settings.seed)
    if trainer.rank:
        return {}
    with storage.new_files(f"{trainer.folder}/generator") as draft:
        _export(model.cpu(), tokenizer, draft)
        greedy = settings.model_copy(update={"beams": 1})
        tested = _tested(Generator(draft, greedy, trainer.device.type), held_out) if held_out else {}
    return {"pairs": len(pairs), **tested}


def _tested(generator: Generator, pairs: list[Pair]) -> dict[str, float]:
    """Copying may take the whole prompt or as many words as were written, whichever does better."""
    prompts, wanted = zip(*pairs, strict=True)
    written = generator(prompts)
    copies = [" ".join(prompt.split()[: len(text.split())]) for prompt, text in zip(prompts, written, strict=True)]
    return {"ROUGE-L": rouge_l(written, wanted), "by copying": max(rouge_l(copy, wanted) for copy in (prompts, copies))}


def _export(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, folder: Path) -> None:
    with tempfile.TemporaryDirectory() as saved:
        model.save_pretrained(saved)
        tokenizer.save_pretrained(saved)
        converter = TransformersConverter(saved, copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
