"""`hide`: test sets that are labelled with names which the training labels lack."""

import heapq

from ditrain import storage
from ditrain.documents import Document, batched
from ditrain.errors import InputError
from ditrain.formats.writing import write_file
from ditrain.matching.matcher import Matcher
from ditrain.settings.experiments import HIDE_TESTS, HideSettings
from ditrain.settings.inputs import GoldSettings
from ditrain.tagging.hiding import luck, matched_sentences, numbered
from jobs.match import Names, matcher, training_text
from jobs.runtime.stages import Run, step

_TESTS = dict[str, Names](zip(HIDE_TESTS, ("hidden", "all"), strict=True))


def hiding_sentences(run: Run, settings: HideSettings, names: Names, *, test: bool) -> list[Document]:
    """An even draw from the matched sentences of the test documents, or of the others."""
    sample = training_text(run)[0].sample(run.recipe.train.documents)
    documents = (document for document in sample if (luck(document.id) < settings.documents) == test)
    match = Matcher(storage.local(matcher(run, names).folder))
    sentences = matched_sentences(document for batch in batched(documents) for document in match(batch))
    return heapq.nsmallest(settings.test_sentences if test else settings.sentences, sentences, lambda s: luck(s.text))


@step
def hidden_tests(run: Run) -> dict[str, GoldSettings]:
    settings = run.recipe.hide
    if not settings:
        return {}

    def work(folder: str) -> dict[str, int]:
        sizes = {}
        for test, names in _TESTS.items():
            sentences = hiding_sentences(run, settings, names, test=True)
            if not sentences:
                raise InputError(f"No sentence is left for the test {test}. Add text, or raise hide.documents.")
            write_file(numbered(sentences), f"{folder}/{test}.jsonl", "jsonl")
            sizes[test] = len(sentences)
        return sizes

    inputs = [[matcher(run, names) for names in _TESTS.values()], training_text(run)[1], run.recipe.train.documents]
    made = run.stage("hide", [inputs, settings], work)
    return {test: GoldSettings(files=[f"{made.folder}/{test}.jsonl"]) for test in _TESTS}
