import pytest

from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import score
from ditrain.matching.matcher import Matcher, compile_matcher
from ditrain.settings.inputs import GoldSettings
from ditrain.vocabulary.reading import read_vocabulary
from jobs.recipe import load_recipe


@pytest.fixture(scope="module")
def matcher(data, tmp_path_factory):
    recipe = load_recipe("chemicals", ["corpus=unused", f"vocabulary={data}/dictionaries/mesh_chemicals.tsv.gz"])
    folder = tmp_path_factory.mktemp("chemicals")
    compile_matcher(read_vocabulary(recipe.vocabulary), recipe.match, folder)
    return Matcher(folder)


@pytest.mark.parametrize(
    ("file", "least"),
    [("bc5cdr/CDR_DevelopmentSet.PubTator.txt.gz", 85), ("chemdner/development.abstracts.txt.gz", 60)],
)
def test_weak_labels_on_dev(data, matcher, file, least):
    gold = read_gold(GoldSettings(files=str(data / "gold" / file), type="Chemical"))
    assert score(gold, matcher(gold))["span"].f1 >= least
