"""Pretraining, tagger training and prediction beside flair: the same architecture, text and cores, in one process.

python benchmarks/tagger.py MODEL DOCUMENTS [pretrain] [train] [predict] [memory]

MODEL is a label-free model on character language models, with or without GloVe.
"""

import logging
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

import ditrain
from ditrain.devices import CPU
from ditrain.embeddings.flair_models import from_flair, to_flair
from ditrain.embeddings.language_model import LanguageModel
from ditrain.embeddings.pretraining import train_language_model
from ditrain.embeddings.stack import Stack
from ditrain.embeddings.text import write_text
from ditrain.formats.reading import read_files
from ditrain.matching.matcher import Matcher
from ditrain.settings.tagging import PretrainSettings, TrainSettings
from ditrain.tagging.examples import Examples, TrainingSet, cache_file, write_examples
from ditrain.tagging.features import write_features
from ditrain.tagging.filtering import write_filtered
from ditrain.tagging.fitting import train_tagger
from ditrain.tagging.folds import predict_fold
from ditrain.tagging.hiding import luck, matched_sentences
from ditrain.tagging.tagger import Tagger
from ditrain.tagging.teacher import Teacher
from ditrain.text.sentences import Sentences
from ditrain.training import Trainer

FOLDS, FOLD_EPOCHS, FINAL_EPOCHS = 4, 5, 15  # the paper's
SENTENCES, ABSTRACTS, PRETRAIN_ABSTRACTS = 250, 200, 1200


def timed(work, *arguments):
    started = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - started, result


def new_folder(parent, name):
    (parent / name).mkdir()
    return parent / name


def pretrain(model, documents, work):
    from flair.trainers.language_model_trainer import LanguageModelTrainer, TextCorpus

    settings, held_out = PretrainSettings(), Sentences.split(documents[-50:]).texts()
    documents, text = documents[:-50][:PRETRAIN_ABSTRACTS], new_folder(work, "text")
    characters = write_text(documents, text)

    def ours(share):
        reading = settings.model_copy(update={"characters": round(characters * share)})
        train_language_model(str(text), characters, True, reading, Trainer(str(work / f"ours-{share}")))
        return LanguageModel.load(work / f"ours-{share}")

    def theirs(like):
        from flair.models import LanguageModel as FlairModel

        corpus, dictionary = new_folder(work, "corpus"), to_flair(like).dictionary
        (new_folder(corpus, "train") / "part").write_text("\n".join(Sentences.split(documents).texts()))
        for split in ("valid", "test"):
            (corpus / f"{split}.txt").write_text("\n".join(held_out[:10]))
        trainer = LanguageModelTrainer(FlairModel(dictionary, True, settings.hidden, 1), TextCorpus(corpus, dictionary))
        trainer.train(work / "theirs", settings.window, mini_batch_size=settings.batch, max_epochs=1, num_workers=0)
        return from_flair(str(work / "theirs" / "best-lm.pt"))

    def perplexity(trained):
        symbols = torch.from_numpy(trained.numbers[np.array([*map(ord, "\n".join(held_out))]).clip(max=0xFFFF)])
        windows = symbols.unfold(0, 513, 512).T
        scores = trained.decoder(trained(windows[:-1])).flatten(0, 1)
        return torch.nn.functional.cross_entropy(scores, windows[1:].flatten()).exp().item()

    runs = {f"ditrain, {share:.0%} of the text": timed(ours, share) for share in (1, 0.5, 0.25)}
    runs["flair"] = timed(theirs, next(iter(runs.values()))[1])
    print(f"Pretraining on {characters:,} characters, {settings.hidden} wide")
    for name, (seconds, trained) in runs.items():
        print(f"  {name}: {seconds:.1f} s ({runs['flair'][0] / seconds:.1f}x), perplexity {perplexity(trained):.2f}")


def labelled(model, sources, work):
    examples, stack = new_folder(work, "examples"), Stack.load(model / "embeddings")
    write_examples(sources, examples)
    for shard in Examples.load(examples).shards:
        if not Path(file := cache_file(str(work / "cache"), shard)).exists():
            write_features(stack(shard.sentences()), file)
    return TrainingSet(str(examples), str(model / "embeddings"), str(work / "cache"))


def train(model, documents, work):
    from flair.data import Corpus, Sentence
    from flair.models import SequenceTagger
    from flair.trainers import ModelTrainer

    from ditrain.tagging.flair_tagger import FlairTokenizer

    sentences = list(islice(matched_sentences(Matcher(model / "matcher")(documents)), SENTENCES))
    hidden, embeddings = TrainSettings().hidden, ditrain.load(model).to_flair().embeddings
    batch_tokens = round(32 * len(Sentences.split(sentences).tokens) / SENTENCES)  # flair's 32 sentences

    def ours():
        source = labelled(model, [sentences], work)
        fold_settings, final = (
            TrainSettings(epochs=epochs, min_batches=1, batch_tokens=batch_tokens)
            for epochs in (FOLD_EPOCHS, FINAL_EPOCHS)
        )
        folds = [work / f"fold-{fold}" for fold in range(FOLDS)]
        for number, fold in enumerate(folds):
            predict_fold(source, number, FOLDS, fold_settings, Trainer(str(fold)))
        write_filtered(Examples.load(Path(source.examples)), folds, new_folder(work, "filtered"))
        train_tagger(source, final, Trainer(str(work / "final")))  # on all sentences, so that both do the same work

    def fit(chosen, epochs, name):
        corpus = Corpus(chosen, sample_missing_splits=False)
        lstm = torch.nn.LSTM(hidden, hidden, bidirectional=True, batch_first=True)
        tagger = SequenceTagger(embeddings, corpus.make_label_dictionary("ner"), "ner", rnn=lstm)
        tagger.embedding2nn = torch.nn.Linear(embeddings.embedding_length, hidden)
        # Kept on the sentences, so that flair too computes each one's features once for all folds and epochs.
        options = {"embeddings_storage_mode": "cpu", "save_final_model": False, "create_file_logs": False}
        ModelTrainer(tagger, corpus).train(work / name, max_epochs=epochs, use_final_model_for_eval=True, **options)
        return tagger

    def theirs():
        data = [Sentence(sentence.text, use_tokenizer=FlairTokenizer()) for sentence in sentences]
        for theirs, ours in zip(data, sentences, strict=True):
            for mention in ours.mentions:
                inside = [t.idx - 1 for t in theirs if mention.start <= t.start_position < mention.end]
                theirs[inside[0] : inside[-1] + 1].add_label("ner", mention.type)
        folds = [int(luck(sentence.id) * FOLDS) for sentence in sentences]
        for fold in range(FOLDS):
            parts = [[s for s, own in zip(data, folds, strict=True) if (own == fold) == held] for held in (False, True)]
            tagger = fit(parts[0], FOLD_EPOCHS, f"flair-{fold}")
            tagger.predict(parts[1], label_name="guess", embedding_storage_mode="cpu")
        fit(data, FINAL_EPOCHS, "flair-final")

    mine, flairs = timed(ours)[0], timed(theirs)[0]
    print(f"{FOLDS} folds and the final tagger on {len(sentences)} sentences, with their features")
    print(f"  ditrain: {mine:.1f} s ({flairs / mine:.1f}x)\n  flair: {flairs:.1f} s")


def predict(model, documents, work):
    from flair.data import Sentence

    from ditrain.tagging.flair_tagger import FlairTokenizer

    documents, exported = documents[-ABSTRACTS:], ditrain.load(model).to_flair()
    tagger = Tagger(teacher := Teacher.load(model, CPU), None, whole_document=False)
    split = Sentences.split(documents)
    texts = [" ".join(text.split()) for text in split.texts()]

    def theirs():
        sentences = [Sentence(text, use_tokenizer=FlairTokenizer()) for text in texts]
        exported.predict(sentences, force_token_predictions=True)
        return [token.get_label("ner").value for sentence in sentences for token in sentence]

    mine, (flairs, labels) = timed(tagger, documents)[0], timed(theirs)
    own = teacher.network.predict(teacher.embeddings(split), np.diff(split.bounds))[0]
    differ = sum(exported.label_dictionary.get_idx_for_item(a) != b for a, b in zip(labels, own, strict=True))
    print(f"Prediction on {len(documents)} abstracts; {differ} of {len(own):,} labels differ")
    print(f"  ditrain: {mine:.1f} s ({flairs / mine:.1f}x)\n  flair, given the sentences: {flairs:.1f} s")


def peak_megabytes(source, folder):
    train_tagger(source, TrainSettings(min_batches=1, hidden=32), Trainer(folder))
    status = dict(line.split(":") for line in Path("/proc/self/status").read_text().splitlines())
    return int(status["VmHWM"].split()[0]) / 1024


def memory(model, documents, work):
    matched = Matcher(model / "matcher")(documents[:ABSTRACTS])
    print("Peak memory of one epoch")
    for copies in (1, 10):
        source = labelled(model, [matched] * copies, folder := new_folder(work, str(copies)))
        with ProcessPoolExecutor(1, get_context("spawn")) as pool:
            peak = pool.submit(peak_megabytes, source, str(folder / "tagger")).result()
        print(f"  {copies * len(matched):,} abstracts: {peak:.0f} MB")


def main(model, file, *names):
    import flair  # noqa: F401  it sets up its logger on import

    logging.getLogger("flair").setLevel(logging.ERROR)
    torch.set_flush_denormal(True)
    documents = [document for document in read_files([file]) if len(document.text) > 500]
    for part in (pretrain, train, predict, memory):
        if part.__name__ in names or not names:
            with tempfile.TemporaryDirectory() as work:
                part(Path(model).absolute(), documents, Path(work))


if __name__ == "__main__":
    main(*sys.argv[1:])
