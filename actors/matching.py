"""Matches shards."""

from ditrain import storage
from ditrain.collector import collector_paused
from ditrain.corpus.shards import Shard
from ditrain.matching.matcher import Matcher


class MatchActor:
    def __init__(self, matcher: str, device: str) -> None:
        self._matcher = Matcher(storage.local(matcher))

    @collector_paused()
    def __call__(self, shard: Shard) -> None:
        shard.write(self._matcher)
