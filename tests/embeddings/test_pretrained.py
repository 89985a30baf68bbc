"""The embeddings that are learnt from a corpus, and word vectors from a file."""

import random

import numpy as np
import pytest
import torch

from ditrain import Document, InputError
from ditrain.embeddings.glove import cooccurrences, train_glove
from ditrain.embeddings.pretraining import train_language_model
from ditrain.embeddings.stack import Stack
from ditrain.embeddings.subwords import write_pieces
from ditrain.embeddings.text import write_text
from ditrain.embeddings.words import WordVectors, read_vectors
from ditrain.formats.reading import read_files
from ditrain.settings.tagging import GloveSettings, PretrainSettings
from ditrain.text.sentences import Sentences
from ditrain.training import Trainer
from tests.support import SAMPLE, awkward_text

SMALL = PretrainSettings(hidden=32, characters=120_000, window=64, batch=16)


@pytest.fixture(scope="module")
def subword_models(tmp_path_factory):
    text, pieces, models = (tmp_path_factory.mktemp(name) for name in ("text", "pieces", "models"))
    characters = write_text(read_files([str(SAMPLE / "corpus.jsonl")]), text)
    write_pieces(text, characters, 200, pieces)
    for way in ("forward", "backward"):
        summary = train_language_model(str(pieces), characters, way == "forward", SMALL, Trainer(str(models / way)))
        assert summary["perplexity"] < 40  # of 200 pieces
    return Stack.open([str(models / "forward"), str(models / "backward")])


def test_a_subword_model_reads_up_to_the_token_and_no_further(subword_models):
    one, other = (subword_models(Sentences.of([text])) for text in ("Rats took zorbafen daily", "Rats took tin daily"))
    same = (one == other).view(4, 2, -1).all(2)
    assert same.tolist() == [[True, False], [True, False], [False, False], [False, True]]


def test_subword_features_do_not_depend_on_the_batch_or_on_saving(subword_models, tmp_path):
    draw = random.Random(0)
    texts = [f"a{awkward_text(draw)}" for _ in range(20)]
    subword_models.save(tmp_path)
    alone = torch.cat([Stack.load(tmp_path)(Sentences.of([text])) for text in texts])
    assert torch.allclose(subword_models(Sentences.of(texts)), alone, atol=0.05)


def test_neighbours_count_by_distance_within_a_sentence():
    pairs = cooccurrences(iter([Sentences.of(["A x b", "c a"])]), ["a", "b", "c"], 2)
    assert pairs.toarray().tolist() == [[0, 0.5, 1], [0.5, 0, 0], [1, 0, 0]]


def test_glove_puts_words_of_like_use_together(tmp_path):
    draw, drugs, organs = random.Random(0), ["zorbol", "tinex", "morphax"], ["liver", "lung", "heart"]
    lines = [f"Rats took {draw.choice(drugs)} daily. The {draw.choice(organs)} was weighed." for _ in range(300)]
    write_text([Document("1", " ".join(lines))], tmp_path)
    train_glove(str(tmp_path), GloveSettings(width=8), Trainer(str(tmp_path / "glove")))
    vectors = WordVectors.load(tmp_path / "glove")(Sentences.of([" ".join(drugs + organs)])).float()
    nearest = (vectors @ vectors.T).topk(3).indices.sort().values
    assert nearest.tolist() == [[0, 1, 2]] * 3 + [[3, 4, 5]] * 3


@pytest.mark.parametrize("header", ["", "3 2\n", "\ufeff"])
@pytest.mark.parametrize("ending", ["\n", " \r\n"])
def test_vectors_from_a_file(write, header, ending):
    file = write("v.txt", header + "".join(line + ending for line in ["zinc 1 2", "NO 3 4", ". . . 5 6"]))
    found = Stack.open([f"glove:{file}"])(Sentences.of(["Zinc NO no"]))
    assert np.array_equal(found.float(), [[1, 2], [3, 4], [0, 0]])


@pytest.mark.parametrize(("text", "words"), [("a 1 2\nb 1\n", "line 2"), ("a 1 nan\n", "line 1"), ("", "no word")])
def test_bad_vectors_are_refused(write, text, words):
    with pytest.raises(InputError, match=words):
        read_vectors(write("v.txt", text))
