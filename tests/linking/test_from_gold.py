"""Linkers that learn from the sample's gold, with a tiny encoder."""

import numpy as np
import pytest
import torch

from ditrain import InputError
from ditrain.embeddings.encoder import Encoder
from ditrain.formats.reading import read_files
from ditrain.linking.definitions import Definitions, slots_of
from ditrain.linking.from_gold import learn_from_gold
from ditrain.linking.from_names import name_scorer
from ditrain.linking.queries import Queries
from ditrain.linking.scoring import Scorer
from ditrain.settings.inputs import VocabularySettings
from ditrain.settings.linking import LinkerSettings
from ditrain.text.sentences import with_sentences
from ditrain.training import Trainer
from ditrain.vocabulary.reading import read_vocabulary
from tests.support import SAMPLE

DEFINITIONS = {"mesh": {0: "m"}, "wikipedia": {1: "w"}, "generated:mesh": {1: "gm"}, "generated:wikipedia": {0: "gw"}}


def test_what_each_form_reads():
    assert [len(slots_of(form, DEFINITIONS)) for form in ("none", "mesh", "both", "separate")] == [0, 1, 2, 4]
    filled = Definitions(DEFINITIONS, slots_of("filled", DEFINITIONS), "")
    assert list(map(filled.of_slot, filled.slots)) == [{0: "m", 1: "gm"}, {0: "gw", 1: "w"}]
    with pytest.raises(InputError, match="needs 'wikipedia'"):
        slots_of("filled", ["mesh"])


@pytest.fixture
def learn(tiny_models, tmp_path, monkeypatch):
    monkeypatch.setattr("ditrain.linking.prior._LEAST_BATCHES", 10)

    def learn(**settings):
        settings = LinkerSettings(candidates=4, folds=2, **settings)
        vocabulary = read_vocabulary(VocabularySettings(files=str(SAMPLE / "vocabulary.jsonl")))
        real = {source: vocabulary.definitions(source) for source in ("mesh", "wikipedia")}
        train, dev = (list(read_files([str(SAMPLE / f"{name}.pubtator")])) for name in ("train", "dev"))
        first = train[0].mentions[0]  # one name with two concepts in one document
        train[0].mentions.append(first._replace(concept_id="ONLY:HERE"))
        trainer, encoder = Trainer(str(tmp_path)), Encoder(tiny_models / "bert")
        plain = name_scorer(vocabulary, settings, trainer)
        definitions = Definitions(real, slots_of(settings.score_def, real), str(tmp_path / "cache"))
        scorer, _, scored = learn_from_gold(plain, train, dev, encoder, definitions, settings, trainer, False)
        scorer.save(tmp_path / "scorer")
        loaded, queries = Scorer.load(tmp_path / "scorer"), Queries.of_documents(with_sentences(dev), encoder, scorer)
        distinct, repeats = queries.distinct(loaded)
        assert np.array_equal(loaded(distinct).values[repeats], scored.scores.values)
        return loaded, queries, scored.scores.values[..., scored.scores.columns.index("definition")]

    return learn


def test_medlinker_has_no_definition_score(learn):
    assert not learn(score_def="none")[2].any()


@pytest.mark.parametrize("whole", [False, True])
def test_the_papers_score_ranks_concepts_alike_for_every_mention(learn, whole):
    scorer, queries, column = learn(score_def="mesh", whole_encoders=whole)
    assert 0 < column.max() < 1
    with torch.no_grad():
        logits = scorer.prior(queries.vectors, np.tile(np.arange(10), (len(queries), 1)))
    assert len(logits[0].unique()) > 1
    assert torch.allclose(logits - logits[:, :1], logits[0] - logits[0, 0], atol=1e-4)
