"""Matches shards."""

from ditrain import storage
from ditrain.corpus.shards import Shard
from ditrain.matching.matcher import Matcher
from ditrain.memory import collector_paused


class MatchActor:
    def __init__(self, matcher: str, device: str) -> None:
        self._matcher = Matcher(storage.local(matcher))

    @collector_paused()
    def __call__(self, shard: Shard) -> None:
        shard.write(self._matcher)
