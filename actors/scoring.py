"""Scores a model on sets of gold documents."""

from dataclasses import dataclass

from ditrain import storage
from ditrain.corpus.shards import Annotator
from ditrain.documents import Document, batched
from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import Counts, score
from ditrain.evaluation.subsets import with_definitions, with_unseen_names
from ditrain.linking.resolving import in_terms_of
from ditrain.matching.matcher import Matcher
from ditrain.settings.inputs import GoldSettings
from ditrain.settings.linking import PAPER_SOURCES

GIVEN_MENTIONS = "linker on gold mentions"


@dataclass(frozen=True)
class Scoring:
    split: GoldSettings
    path: str

    @property
    def by_document(self) -> str:
        """The file of the model's counts for each measure and document."""
        return self.path.removesuffix(".json") + "-by-document.json"


class ScoreActor:
    def __init__(self, model: str, matcher: str | None, device: str) -> None:
        from ditrain.model import Model  # a driver that only names this class need not import torch

        self._model = Model.load(model, device)
        self._dictionary = Matcher(storage.local(matcher)) if matcher else None
        self._vocabulary = self._model.linker.scorer.vocabulary if self._model.record["links"] else None

    def __call__(self, job: Scoring) -> None:
        gold = read_gold(job.split)
        systems: dict[str, Annotator] = {"dictionary": self._dictionary} if self._dictionary else {}
        systems["model"] = self._model.annotate_batch
        if self._vocabulary and any(mention.concept_id for document in gold for mention in document.mentions):
            gold, systems[GIVEN_MENTIONS] = in_terms_of(self._vocabulary, gold), self._model.link_batch
        counts = {
            name: self._measures(gold, [done for batch in batched(gold) for done in annotate(batch)], job.split)
            for name, annotate in systems.items()
        }
        if given := counts.get(GIVEN_MENTIONS):
            counts[GIVEN_MENTIONS] = {measure: given[measure] for measure in given.keys() & {"linked"}}
        storage.write_json(job.by_document, {measure: count.documents for measure, count in counts["model"].items()})
        storage.write_json(job.path, {name: {m: c.report() for m, c in by.items()} for name, by in counts.items()})

    def _measures(self, gold: list[Document], predicted: list[Document], split: GoldSettings) -> dict[str, Counts]:
        counts = score(gold, predicted, split.type, split.as_medlinker)
        if self._dictionary:
            wanted, found = (with_unseen_names(side, self._dictionary) for side in (gold, predicted))
            counts["unseen"] = score(wanted, found, split.type)["span"]
        if self._vocabulary and split.as_medlinker:
            wanted, found = (with_definitions(side, self._vocabulary, *PAPER_SOURCES) for side in (gold, predicted))
            defined = score(wanted, found, split.type, as_medlinker=True)
            counts |= {
                f"defined {measure}": defined[measure] for measure in ("linked", "medlinker") if measure in defined
            }
        return counts
