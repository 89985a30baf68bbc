"""Fine-tunes BART from one source's definitions to another's, and stores it for CTranslate2."""

import math
import tempfile
from pathlib import Path

import numpy as np
import torch
from ctranslate2.converters import TransformersConverter
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel, PreTrainedTokenizerBase

from ditrain import storage
from ditrain.arrays import Ints
from ditrain.definitions.generator import Generator
from ditrain.definitions.pairs import Direction, Pair, split_pairs
from ditrain.definitions.rouge import rouge_l
from ditrain.definitions.shortlist import commonest, write_shortlist
from ditrain.hub import model_folder, quiet_transformers
from ditrain.settings.linking import DefineSettings
from ditrain.training import Batch, Trainer
from ditrain.vocabulary.store import Vocabulary

_EXAMPLES = 5


def train_generator(vocabulary: str, way: Direction, settings: DefineSettings, trainer: Trainer) -> dict[str, float]:
    pairs, held_out = split_pairs(Vocabulary.load(storage.local(vocabulary)), way, settings.held_out)
    model, tokenizer, common = fine_tuned(pairs, settings, trainer)
    if trainer.rank:
        return {}
    with storage.new_files(f"{trainer.folder}/generator") as draft:
        export(model.cpu(), tokenizer, common, draft)
        greedy = settings.model_copy(update={"beams": 1})
        written = Generator(draft, greedy, trainer.device.type)([prompt for prompt, _ in held_out])
    examples = [[*pair, text] for pair, text in zip(held_out, written, strict=True)]
    storage.write_json(f"{trainer.folder}/examples.json", examples[:_EXAMPLES])
    return {"pairs": len(pairs), **(_tested(written, held_out) if held_out else {})}


def fine_tuned(
    pairs: list[Pair], settings: DefineSettings, trainer: Trainer
) -> tuple[PreTrainedModel, PreTrainedTokenizerBase, list[int]]:
    """Also returns the subwords that it has learnt to write unprompted."""
    quiet_transformers()
    source = model_folder(settings.model)
    tokenizer = AutoTokenizer.from_pretrained(source)
    model = AutoModelForSeq2SeqLM.from_pretrained(source).to(trainer.device).eval().requires_grad_(False)
    layers = [*model.get_encoder().layers, *model.get_decoder().layers]
    trained = nn.ModuleList(layers[-(settings.layers or len(layers)) :]).requires_grad_(True)
    prompts, answers = (
        tokenizer(list(texts), max_length=settings.max_tokens, truncation=True).input_ids
        for texts in zip(*pairs, strict=True)
    )
    order = np.lexsort(([len(prompt) for prompt in prompts], [len(answer) // 4 for answer in answers]))
    batches, common = np.array_split(order, math.ceil(len(pairs) / settings.batch)), commonest(answers)

    def padded(texts: list[list[int]], rows: Ints) -> Tensor:
        return pad_sequence([torch.tensor(texts[row]) for row in rows], True, tokenizer.pad_token_id).to(trainer.device)

    def loss_of(batch: Batch) -> Tensor:
        rows = batch.share(batches[batch.pick(len(batches), settings.seed)])
        asked, wanted = padded(prompts, rows), padded(answers, rows)
        shifted, real = model.prepare_decoder_input_ids_from_labels(wanted), wanted != tokenizer.pad_token_id
        states = model.base_model(asked, asked != tokenizer.pad_token_id, shifted, use_cache=False).last_hidden_state
        allowed = torch.cat([asked.new_tensor(common), asked.flatten(), wanted.flatten()]).unique()
        logits = linear(states[real], model.lm_head.weight[allowed], model.final_logits_bias[0, allowed])
        return cross_entropy(logits.float(), torch.searchsorted(allowed, wanted[real]))

    count = math.ceil(settings.examples / settings.batch)
    trainer.fit(trained, loss_of, count, learning_rate=settings.learning_rate, seed=settings.seed)
    return model, tokenizer, common


def _tested(written: list[str], pairs: list[Pair]) -> dict[str, float]:
    """Copying may take the whole prompt or as many words as were written, whichever does better."""
    prompts, wanted = zip(*pairs, strict=True)
    copies = [" ".join(prompt.split()[: len(text.split())]) for prompt, text in zip(prompts, written, strict=True)]
    return {"ROUGE-L": rouge_l(written, wanted), "by copying": max(rouge_l(copy, wanted) for copy in (prompts, copies))}


def export(model: PreTrainedModel, tokenizer: PreTrainedTokenizerBase, common: list[int], folder: Path) -> None:
    with tempfile.TemporaryDirectory() as saved:
        model.save_pretrained(saved)
        tokenizer.save_pretrained(saved)
        converter = TransformersConverter(saved, copy_files=["tokenizer.json"])
        converter.convert(str(folder), quantization="int8", force=True)
    write_shortlist(folder / "vmap.txt", tokenizer.convert_ids_to_tokens(range(len(tokenizer))), common)
