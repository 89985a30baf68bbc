"""Each kind of model on a GPU: how far its results are from the CPU's, and its time beside the stock way.

python benchmarks/gpu.py [--device cuda] [--sentences 4000] [--layers 12]

It needs neither Ray nor flair nor a download: the models have their real shapes and random weights. "Stock" is
float32 PyTorch or transformers on the same device, in batches of 32 in the order given.
"""

import argparse
import random
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, processors
from torch.nn.utils import parameters_to_vector
from torch.nn.utils.rnn import pack_sequence, pad_sequence

from ditrain.devices import CPU
from ditrain.embeddings.characters import CharacterEmbedding
from ditrain.embeddings.encoder import Encoder
from ditrain.embeddings.language_model import LanguageModel
from ditrain.embeddings.stack import Stack
from ditrain.embeddings.text import UNKNOWN
from ditrain.tagging.network import Network
from ditrain.tagging.student import Student
from ditrain.text.sentences import Sentences
from ditrain.training import Trainer

CHECKED, BATCH = 8, 32


def timed(work: Callable[[], object]) -> float:
    """The second run, as the first loads kernels."""
    for _ in range(2):
        started = time.perf_counter()
        with torch.no_grad():
            work()
        torch.cuda.synchronize() if torch.cuda.is_available() else None
    return time.perf_counter() - started


def compare(
    name: str, distance: float, limit: float, ours: Callable[[], object], stock: Callable[[], object] | None
) -> bool:
    mine = timed(ours)
    beside = f", {timed(stock) / mine:.1f}x stock" if stock else ""
    print(f"{name}: {distance:.3f} from the CPU, {'fine' if distance <= limit else 'TOO FAR'}; {mine:.2f} s{beside}")
    return distance <= limit


def batches(items: list) -> list[list]:
    return [items[first : first + BATCH] for first in range(0, len(items), BATCH)]


def check_features(name: str, part, texts: list[str], device: torch.device, stock) -> bool:
    few = Sentences.of(texts[:CHECKED])
    wanted, stack = Stack([part])(few).float(), Stack([part], device)
    distance = float((stack(few).float().cpu() - wanted).norm() / wanted.norm())
    return compare(name, distance, 0.05, lambda: stack(Sentences.of(texts)), lambda: list(map(stock, batches(texts))))


def check_tagger(name: str, model, predict, texts: list[str], device: torch.device, stock=None) -> bool:
    """The distance is the share of labels that differ."""
    few = Sentences.of(texts[:CHECKED])
    wanted = predict(few)[0]
    model.to(device)
    return compare(name, float(np.mean(predict(few)[0] != wanted)), 0.05, lambda: predict(Sentences.of(texts)), stock)


def tokenizer_of(texts: list[str]) -> transformers.PreTrainedTokenizerFast:
    pieces, markers = ByteLevelBPETokenizer(), ["<s>", "<pad>", "</s>", "<unk>"]
    pieces.train_from_iterator(texts, 2000, special_tokens=markers, show_progress=False)
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    roles = dict(zip(["bos_token", "pad_token", "eos_token", "unk_token"], markers, strict=True))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **roles)


def check_all(texts: list[str], layers: int, device: torch.device, folder: Path) -> list[bool]:
    tokenizer = tokenizer_of(texts)
    reader = LanguageModel([UNKNOWN, *map(chr, range(128))], True, 1024).eval()

    def encoded(part: list[str]) -> dict[str, torch.Tensor]:
        return tokenizer(part, padding=True, return_tensors="pt", return_token_type_ids=False).to(device)

    def read(part: list[str]) -> torch.Tensor:
        return reader(pad_sequence([torch.tensor(list(text.encode())) for text in part]).to(device))

    results = [check_features("character model", CharacterEmbedding(reader), texts, device, read)]

    bert = transformers.BertModel(transformers.BertConfig(len(tokenizer), num_hidden_layers=layers))
    bert.save_pretrained(folder / "bert")
    tokenizer.save_pretrained(folder / "bert")
    encoder = Encoder(folder / "bert")
    results.append(check_features("encoder", encoder, texts, device, lambda part: encoder.model(**encoded(part))))

    network, lengths = Network(["A"], 2048, 256).eval(), np.diff(Sentences.of(texts).bounds)
    features, lstm = torch.randn(lengths.sum(), 2048), torch.nn.LSTM(2048, 256, bidirectional=True).to(device)

    def label(sentences: Sentences) -> tuple:
        return network.predict(features[: len(sentences.tokens)], np.diff(sentences.bounds))

    def bare_lstm() -> list:
        return [lstm(pack_sequence(part, False).to(device)) for part in batches(list(features.split(lengths.tolist())))]

    results.append(check_tagger("BiLSTM-CRF, beside a bare LSTM", network, label, texts, device, bare_lstm))
    network.save(folder / "tagger")  # cuDNN lays an LSTM's weights out in its own way
    stored = parameters_to_vector(Network.load(folder / "tagger").parameters())
    results.append(torch.equal(stored, parameters_to_vector(network.parameters()).cpu()))
    student = Student(["A"], 96, 1 << 17).eval()
    torch.nn.init.normal_(student.table)
    results.append(check_tagger("student", student, student.predict, texts, device))

    sample = Sentences.of(texts[:BATCH])
    before = student.loss(sample, outside := np.zeros(len(sample.tokens), np.int64)).item()
    Trainer(str(folder), device).fit(student, lambda _: student.loss(sample, outside), 20, learning_rate=0.01, seed=0)
    print(f"training: loss {before:.3f} to {(after := student.loss(sample, outside).item()):.3f}")
    if not find_spec("ctranslate2"):
        print("generator: not checked, as CTranslate2 is not installed")
        return [*results, after < before]
    return [*results, after < before, check_generator(texts, tokenizer, encoded, layers, device, folder)]


def check_generator(texts: list[str], tokenizer, encoded, layers: int, device: torch.device, folder: Path) -> bool:
    from ditrain.definitions.finetuning import export
    from ditrain.definitions.generator import Generator
    from ditrain.definitions.rouge import rouge_l
    from ditrain.settings.linking import DefineSettings

    shape = {
        "encoder_layers": layers // 2,
        "decoder_layers": layers // 2,
        "encoder_ffn_dim": 3072,
        "decoder_ffn_dim": 3072,
    }
    config = transformers.BartConfig(len(tokenizer), d_model=768, normalize_before=False, **shape)
    bart, settings = transformers.BartForConditionalGeneration(config).eval(), DefineSettings(max_tokens=24)
    export(bart, tokenizer, list(range(len(tokenizer))), folder / "bart")
    on_cpu, generator = (Generator(folder / "bart", settings, each.type) for each in (CPU, device))
    prompts, options = texts[: len(texts) // 4], {"max_new_tokens": settings.max_tokens, "no_repeat_ngram_size": 3}
    distance = 1 - rouge_l(generator(texts[:CHECKED]), on_cpu(texts[:CHECKED])) / 100

    def generate() -> list:
        return [
            bart.to(device).generate(**encoded(part), min_new_tokens=settings.max_tokens, **options)
            for part in batches(prompts)
        ]

    return compare("generator", distance, 0.5, lambda: generator(prompts), generate)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda", type=torch.device)
    parser.add_argument("--sentences", default=4000, type=int)
    parser.add_argument("--layers", default=12, type=int)
    given, luck = parser.parse_args(), random.Random(0)
    torch.manual_seed(0)
    words = ["".join(luck.choices("abcdefghilmnoprstuy", k=luck.randint(2, 10))) for _ in range(500)]
    texts = [" ".join(luck.choices(words, k=luck.randint(5, 45))) for _ in range(given.sentences)]
    with tempfile.TemporaryDirectory() as folder:
        raise SystemExit(not all(check_all(texts, given.layers, given.device, Path(folder))))


if __name__ == "__main__":
    main()
