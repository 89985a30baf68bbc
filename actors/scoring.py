"""Scores a model on sets of gold documents."""

from dataclasses import dataclass

from ditrain import storage
from ditrain.documents import batched
from ditrain.evaluation.gold import read_gold
from ditrain.evaluation.scores import score
from ditrain.evaluation.unseen import with_unseen_names
from ditrain.linking.resolving import in_terms_of
from ditrain.matching.matcher import Matcher
from ditrain.settings import GoldSettings

GIVEN_MENTIONS = "linker on gold mentions"


@dataclass(frozen=True)
class Scoring:
    split: GoldSettings
    path: str


class ScoreActor:
    def __init__(self, model: str, matcher: str | None, device: str) -> None:
        from ditrain.model import Model  # a driver that only names this class need not import torch

        loaded = Model.load(model, device)
        self._dictionary = Matcher(storage.local(matcher)) if matcher else None
        self._systems = {"dictionary": self._dictionary.__call__} if self._dictionary else {}
        self._systems["model"] = loaded.annotate_batch
        self._vocabulary = loaded.linker.scorer.vocabulary if loaded.record["links"] else None
        if loaded.record["links"]:
            self._systems[GIVEN_MENTIONS] = loaded.link_batch

    def __call__(self, job: Scoring) -> None:
        gold, reports = read_gold(job.split), {}
        gold = in_terms_of(self._vocabulary, gold) if self._vocabulary else gold
        has_ids = any(mention.concept_id for document in gold for mention in document.mentions)
        for name, annotate in self._systems.items():
            if name == GIVEN_MENTIONS and not has_ids:
                continue
            predicted = [done for batch in batched(gold) for done in annotate(batch)]
            counts = score(gold, predicted, job.split.type)
            if self._dictionary:
                wanted, found = (with_unseen_names(side, self._dictionary) for side in (gold, predicted))
                counts["unseen"] = score(wanted, found, job.split.type)["span"]
            reports[name] = {m: c.report() for m, c in counts.items() if name != GIVEN_MENTIONS or m == "linked"}
        storage.write_json(job.path, reports)
