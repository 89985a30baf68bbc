"""Small networks, really trained."""

from pathlib import Path

import numpy as np
import pytest
import torch

from ditrain.embeddings.characters import CharacterEmbedding
from ditrain.embeddings.language_model import LanguageModel
from ditrain.embeddings.stack import Stack
from ditrain.embeddings.text import UNKNOWN as UNKNOWN_SYMBOL
from ditrain.embeddings.words import WordVectors
from ditrain.formats.reading import read_files
from ditrain.settings.tagging import TrainSettings
from ditrain.tagging.examples import Examples, TrainingSet, write_examples
from ditrain.tagging.fitting import train_tagger
from ditrain.tagging.labels import UNKNOWN, encode
from ditrain.tagging.network import Network
from ditrain.tagging.tie_or_break import TieOrBreak
from ditrain.text.sentences import Sentences
from ditrain.training import Trainer
from tests.support import SAMPLE


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    examples, embeddings = tmp_path_factory.mktemp("examples"), tmp_path_factory.mktemp("embeddings")
    documents = list(read_files([str(SAMPLE / "train.pubtator")]))
    for document in documents:
        document.mentions = [m._replace(type="Long" if len(m.text) > 8 else "Short") for m in document.mentions]
    write_examples([documents], examples)
    torch.manual_seed(0)
    symbols = [UNKNOWN_SYMBOL, *"\n .abcdefghijklmnopqrstuvwxyz"]
    words = sorted({word.lower() for word in Sentences.split(documents).tokens.words()})
    models = [CharacterEmbedding(LanguageModel(symbols, forward, 12)) for forward in (True, False)]
    Stack([WordVectors.of(words, torch.randn(len(words), 40)), *models]).save(embeddings)
    return TrainingSet(str(examples), str(embeddings), None)


def trained(source, folder, **settings):
    settings = {"hidden": 32, "min_batches": 100, "batch_tokens": 400, "learning_rate": 0.02} | settings
    train_tagger(source, TrainSettings(**settings), Trainer(str(folder)))
    return Network.load(folder / "tagger")


def predicted(source, network):
    [shard] = Examples.load(Path(source.examples)).shards
    features = Stack.load(Path(source.embeddings))(shard.sentences())
    return shard, network.predict(features, np.diff(shard.bounds).astype(np.int64))[0]


@pytest.mark.parametrize("method", ["crf", "tie-or-break"])
def test_each_method_learns_its_labels(source, tmp_path, method):
    shard, labels = predicted(source, trained(source, tmp_path, method=method))
    assert (labels == shard.labels)[shard.labels > 0].mean() > 0.9
    assert (labels == shard.labels).mean() > 0.98


def test_the_seed_decides_the_weights(source, tmp_path):
    runs = [trained(source, tmp_path / str(n), min_batches=5, seed=seed) for n, seed in enumerate([1, 1, 2])]
    first, again, other = (torch.nn.utils.parameters_to_vector(run.parameters()) for run in runs)
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_a_tagger_continues_from_a_model(source, tmp_path):
    start = trained(source, tmp_path / "start")
    further = trained(source, tmp_path / "more", start_from=str(tmp_path / "start"), hidden=8, learning_rate=1e-9)
    assert np.array_equal(predicted(source, further)[1], predicted(source, start)[1])
    retyped = start.continued(["Drug"], 0)
    assert torch.equal(retyped.project.weight, start.project.weight)
    assert retyped.score.out_features == 5


def test_flair_gives_the_same_labels(source, tmp_path):
    from flair.data import Sentence
    from flair.models import SequenceTagger

    from ditrain.tagging.flair_tagger import FlairTokenizer, sequence_tagger

    network = trained(source, tmp_path)
    shard, ours = predicted(source, network)
    sequence_tagger(Stack.load(Path(source.embeddings)), network).save(tmp_path / "flair.pt")
    tagger = SequenceTagger.load(tmp_path / "flair.pt")
    sentences = [Sentence(text, use_tokenizer=FlairTokenizer()) for text in shard.sentences().texts()]
    tagger.predict(sentences, force_token_predictions=True)
    theirs = [token.get_label("ner").value for sentence in sentences for token in sentence]
    assert {"S-Short", "S-Long"} <= set(theirs)
    assert tagger.label_dictionary.get_idx_for_items(theirs) == ours.tolist()


def test_tie_or_break_learns_nothing_from_unknown_tokens():
    labels = np.append(encode(3, np.array([0]), np.array([2]), np.array([0])), [UNKNOWN, UNKNOWN])
    scores = torch.randn(5, 1, 6, generator=torch.Generator().manual_seed(0), requires_grad=True)
    TieOrBreak(1).cost(scores, np.array([5]), labels).backward()
    assert scores.grad.abs().sum((1, 2)).bool().tolist() == [True, True, True, False, False]


def test_no_tie_crosses_sentences():
    scores = torch.tensor([9.0, 9, 0, 9, 0, 9]).expand(2, 2, 6)
    assert TieOrBreak(1).decode(scores, np.array([2, 1]))[0].tolist() == [1, 3, 4]


def test_a_network_is_saved_when_its_weights_share_one_buffer_as_on_a_gpu(tmp_path):
    network = Network(["Chemical"], 8, 4)
    flat = torch.nn.utils.parameters_to_vector(network.parameters()).detach()
    torch.nn.utils.vector_to_parameters(flat, network.parameters())
    network.save(tmp_path)
    assert torch.equal(torch.nn.utils.parameters_to_vector(Network.load(tmp_path).parameters()), flat)
