"""A student and the whole of `annotate`, beside flair with two 1024-wide language models, on one file.

python benchmarks/annotate.py MODEL FILE.xml.gz

flair's weights are random, which does not change its speed. So that no cache of names flatters ditrain, each file
is annotated by a model that was just loaded, and the loading is not timed. Everything runs on one thread.
"""

import argparse
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager, get_context
from threading import Barrier

import torch
from measuring import seconds

import ditrain
from ditrain.corpus.shards import Shard
from ditrain.documents import batched
from ditrain.text.sentences import Sentences

FLAIR_DOCUMENTS = 40


def flair_rate(documents: list[ditrain.Document]) -> float:
    """In characters a second. Splitting into sentences is not timed."""
    from flair.data import Dictionary, Sentence
    from flair.embeddings import FlairEmbeddings, StackedEmbeddings
    from flair.models import LanguageModel, SequenceTagger

    letters, labels = Dictionary(), Dictionary(add_unk=False)
    for code in range(256):
        letters.add_item(chr(code))
    labels.add_item("Chemical")
    labels.span_labels = True
    models = [FlairEmbeddings(LanguageModel(letters, forward, 1024, 1)) for forward in (True, False)]
    tagger = SequenceTagger(StackedEmbeddings(models), labels, "ner", reproject_embeddings=False).eval()
    texts = Sentences.split(documents).texts()
    return sum(map(len, texts)) / seconds(lambda: tagger.predict([Sentence(text) for text in texts]))


def whole_seconds(model_folder: str, file: str, together: Barrier) -> float:
    model = ditrain.load(model_folder)
    model.annotate("Aspirin and zorbafen.")
    together.wait()
    with tempfile.TemporaryDirectory() as folder:
        return seconds(lambda: Shard(file, folder, "out.parquet", "key").write(model.annotate_batch))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("file")
    given = parser.parse_args()
    os.environ["OMP_NUM_THREADS"] = "1"
    torch.set_num_threads(1)
    documents = list(ditrain.read(given.file))
    abstracts = [document for document in documents if len(document.text) > document.title_length]
    size, each = sum(len(d.text) for d in documents), sum(len(d.text) for d in abstracts) / len(abstracts)
    flair = flair_rate(abstracts[:: len(abstracts) // FLAIR_DOCUMENTS])
    print(f"flair: {flair / each:.2f} abstracts of {each:.0f} characters a second")

    def report(name: str, took: float) -> None:
        print(f"{name}: {size / took / each:.0f} a second, {size / took / flair:.0f}x")

    for name, folder in (("the built-in tagger", None), ("the student, with its dictionary", given.model)):
        model = ditrain.load(folder)
        model.tag_batch(documents[:1])
        report(name, seconds(lambda model=model: [model.tag_batch(batch) for batch in batched(documents)]))
    with ProcessPoolExecutor(2, get_context("spawn")) as pool, Manager() as manager:
        alone = pool.submit(whole_seconds, given.model, given.file, manager.Barrier(1)).result()
        together = max(
            pool.map(whole_seconds, [given.model] * 2, [given.file] * 2, [manager.Barrier(2, timeout=600)] * 2)
        )
    report("from .xml.gz to linked Parquet", alone)
    print(f"on two cores, each is {100 * alone / together:.0f}% as fast")


if __name__ == "__main__":
    main()
