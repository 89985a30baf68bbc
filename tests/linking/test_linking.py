import random
import re
import tracemalloc

import numpy as np
import pytest

from ditrain import Document, Mention
from ditrain.linking.combiner import Combiner
from ditrain.linking.from_names import name_scorer
from ditrain.linking.hits import NIL
from ditrain.linking.identifiers import split_ids
from ditrain.linking.index import NameIndex
from ditrain.linking.queries import Queries
from ditrain.linking.resolving import in_terms_of, rows_of
from ditrain.linking.scores import Scores
from ditrain.linking.scoring import Scorer
from ditrain.settings.linking import LinkerSettings
from ditrain.text.sentences import with_sentences
from ditrain.training import Trainer
from ditrain.vocabulary.entity import Entity
from ditrain.vocabulary.store import Vocabulary


def scorer_of(vocabulary, settings):
    return name_scorer(vocabulary, settings, Trainer("unused: so few names get no name encoder"))


@pytest.fixture(scope="module")
def scorer():
    entities = [
        Entity("A", ["frost", "cold"]),
        Entity("B", ["cold", "coryza"]),
        Entity("C", ["chill", "cold"]),
        Entity("D", ["ab"]),
        Entity(None, ["no id"]),
    ]
    return scorer_of(Vocabulary.of(entities), LinkerSettings(candidates=4))


def queries(*names):
    return Queries.of_names(names, ["Entity"] * len(names))


def test_ties_go_to_the_preferred_name_and_then_the_earlier_entity(scorer):
    assert scorer(queries("Cold")).candidates[0, :3].tolist() == [1, 0, 2]


def test_the_string_score_is_the_cosine_of_1_to_4_grams(scorer):
    scores = scorer(queries("abc"))
    # " ab " and " abc " share the space twice over, a, b, " a", "ab" and " ab".
    assert scores.values[0, 0, scores.columns.index("string")] == pytest.approx(9 / (12 * 16) ** 0.5)


def test_an_ending_that_synonyms_swap_beats_a_closer_spelling():
    entities = [Entity(stem, [f"{stem}ic acid", f"{stem}ate"]) for stem in ("acet", "citr", "glutam")]
    entities += [Entity("ester", ["zorbate x"]), Entity("acid", ["zorbic acid"])]
    scores = scorer_of(Vocabulary.of(entities), LinkerSettings(candidates=4))(queries("zorbate"))
    assert scores.candidates[0, :2].tolist() == [4, 3]
    assert scores.values[0, :2, scores.columns.index("ending")].tolist() == [1, 0]


@pytest.mark.parametrize(
    ("marked", "keys"),
    [
        ("<Zorbex> (<coryza>), and <Zorbex> again", ["coryza"] * 3),
        ("<frost> (<coryza>)", ["frost", "coryza"]),
        ("<Ca> fell after <coryzas>", ["ca", "coryzas"]),
        ("cold rhizome (<CR>) and <coryzas>", ["cold rhizome", "coryzas"]),
        ("<CRZ> and <coryzas>, not <ZRC>", ["coryzas", "coryzas", "zrc"]),
        ("<frost HCl>, <[3H]frost>, <frost(II)> and <coryzas sulphate>", ["frost", "frost", "frost", "coryzas"]),
        ("<coryza HCl>, <frost sodium>, <frost(2)> and <+>", ["coryza hydrochloride", "frost sodium", "frost 2", ""]),
    ],
)
def test_an_unlisted_name_is_looked_up_by_its_alias(marked, keys):
    entities = [Entity("A", ["frost"]), Entity("B", ["coryza", "coryzas"]), Entity("C", ["coryza hydrochloride"])]
    scorer = scorer_of(Vocabulary.of(entities), LinkerSettings())
    document = Document("1", re.sub("[<>]", "", marked))
    spans = enumerate(re.finditer("<.*?>", marked))
    document.mentions = [document.mention(m.start() - 2 * n, m.end() - 2 * n - 2) for n, m in spans]
    assert Queries.of_documents(with_sentences([document]), None, scorer).keys.tolist() == keys


def test_nothing_alike_has_no_candidates(scorer):
    assert (scorer(queries("zzz", "", "no id")).candidates == NIL).all()


def test_scores_do_not_depend_on_the_batch_or_on_saving(scorer, tmp_path):
    names = ["cold", "chilly", "coryzal frost", "cold", "x"]
    scorer.save(tmp_path)
    alone = Scores.joined([Scorer.load(tmp_path)(queries(name)) for name in names])
    assert np.array_equal(scorer(queries(*names)).values, alone.values)


def test_an_equal_name_is_found_among_thousands_like_it():
    luck = random.Random(0)
    keys = sorted({"".join(luck.choices("abc", k=luck.randint(3, 14))) for _ in range(30_000)})
    index = NameIndex.build(keys, np.arange(len(keys)), np.ones(len(keys), np.float32))
    index.search(keys[:1], 4)
    tracemalloc.start()
    index.search(keys[:1], 4)
    copied = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert copied < 6e6  # its own table of n-grams, and no copy of the index's
    hits = index.search(keys[::50], 4).by_spelling()
    assert hits.top(len(keys[::50]), 1)[:, 0].tolist() == list(range(0, len(keys), 50))


def test_the_papers_combiner_takes_the_maximum_or_says_nil():
    values = np.array([[[0.6, 0.1, 9], [0.2, 0.8, 0]], [[0.3, 0.1, 9], [0.2, 0.1, 0]]], np.float32)
    scores = Scores(np.array([[5, 6], [5, 6]]), ["string", "classifier", "frequency"], values)
    concepts, certainty = Combiner(scores.columns, 0, 0.5).choose(scores)
    assert (concepts.tolist(), certainty.tolist()) == ([6, NIL], pytest.approx([0.8, 0.7]))


def test_ids_as_corpora_write_them():
    assert split_ids(" D1|D2+D3,-1") == ["D1", "D2", "D3"]
    listed = {"HP:1": ["D7", "HP:9", "MAPPED_TO:MESH:D8"], "MONDO:1": ["X:5"], "D7": ["X:5"], None: []}
    vocabulary = Vocabulary.of([Entity(id, ["x"], xrefs=xrefs) for id, xrefs in listed.items()])
    asked = ["MONDO:1", "MESH:D7", "OMIM:1", "HP:9", "D8", "X:5"]
    assert rows_of(Vocabulary.of([Entity("M:7", ["x"]), Entity("7", ["y"])]), ["7"]) == {"7": 1}
    assert rows_of(vocabulary, asked) == {"MONDO:1": 1, "MESH:D7": 2, "HP:9": 0}
    gold = Document("1", "x y", mentions=[Mention(0, 1, "x", concept_id="HP:9"), Mention(2, 3, "y")])
    assert [m.concept_id for m in in_terms_of(vocabulary, [gold])[0].mentions] == ["HP:9|HP:1", None]
