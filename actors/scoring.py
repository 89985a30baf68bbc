"""Scores a model on sets of gold documents."""

from dataclasses import dataclass

from ditrain import storage
from ditrain.corpus.shards import Annotator
from ditrain.documents import Document, batched
from ditrain.evaluation.errors import error_examples
from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import Counts, score
from ditrain.evaluation.subsets import by_listing, with_definitions
from ditrain.formats.jsonl import record_of
from ditrain.linking.resolving import in_terms_of
from ditrain.matching.matcher import Matcher
from ditrain.report.run import beside
from ditrain.settings.inputs import GoldSettings
from ditrain.settings.linking import PAPER_SOURCES

GIVEN_MENTIONS = "linker on gold mentions"


@dataclass(frozen=True)
class Scoring:
    split: GoldSettings
    path: str


class ScoreActor:
    def __init__(self, model: str, matcher: str | None, device: str) -> None:
        from ditrain.model import Model  # a driver that only names this class need not import torch

        self._model = Model.load(model, device)
        self._dictionary = Matcher(storage.local(matcher)) if matcher else None
        self._vocabulary = self._model.linker.scorer.vocabulary if self._model.links else None
        self._systems: dict[str, Annotator] = {"dictionary": self._dictionary} if self._dictionary else {}
        if self._model.uses_student:
            self._systems["teacher"] = Model.load(model, device, teacher=True).annotate_batch
        self._systems["model"] = self._model.annotate_batch

    def __call__(self, job: Scoring) -> None:
        gold, systems, split = read_gold(job.split), dict(self._systems), job.split
        if self._vocabulary and any(mention.concept_id for document in gold for mention in document.mentions):
            gold, systems[GIVEN_MENTIONS] = in_terms_of(self._vocabulary, gold), self._model.link_batch
        found = {
            name: [done for batch in batched(gold) for done in annotate(batch)] for name, annotate in systems.items()
        }
        counts = {name: self._measures(gold, predicted, split) for name, predicted in found.items()}
        if given := counts.get(GIVEN_MENTIONS):
            counts[GIVEN_MENTIONS] = {measure: given[measure] for measure in given.keys() & {"linked"}}
        errors = error_examples(gold, found["model"], split.type)
        details = {
            "parts": {name: count.report() for name, count in self._parts(gold, found["model"], split).items()},
            "errors": {kind: list(map(record_of, examples)) for kind, examples in errors.items()},
        }
        storage.write_json(beside(job.path, "details"), details)
        storage.write_json(
            beside(job.path, "by-document"), {name: count.documents for name, count in counts["model"].items()}
        )
        storage.write_json(job.path, {name: {m: c.report() for m, c in by.items()} for name, by in counts.items()})

    def _parts(self, gold: list[Document], predicted: list[Document], split: GoldSettings) -> dict[str, Counts]:
        kinds = sorted({mention.type for document in gold for mention in document.mentions})
        counts = {f"span, {kind}": score(gold, predicted, kind)["span"] for kind in kinds}
        if self._dictionary:
            wanted, found = (by_listing(side, self._dictionary)[0] for side in (gold, predicted))
            counts["seen"] = score(wanted, found, split.type)["span"]
        return counts

    def _measures(self, gold: list[Document], predicted: list[Document], split: GoldSettings) -> dict[str, Counts]:
        counts = score(gold, predicted, split.type, split.as_medlinker)
        if self._dictionary:
            wanted, found = (by_listing(side, self._dictionary)[1] for side in (gold, predicted))
            counts["unseen"] = score(wanted, found, split.type)["span"]
        if self._vocabulary and split.as_medlinker:
            wanted, found = (with_definitions(side, self._vocabulary, *PAPER_SOURCES) for side in (gold, predicted))
            defined = score(wanted, found, split.type, as_medlinker=True)
            counts |= {
                f"defined {measure}": defined[measure] for measure in ("linked", "medlinker") if measure in defined
            }
        return counts
