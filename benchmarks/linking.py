"""How often a model's linker puts the right concept first for gold mentions, and how true its scores are.

python benchmarks/linking.py MODEL GOLD [--ids FILE] [--type TYPE]

One concept is chosen for each mention, however poor, and mentions without an id are not counted.
"""

import argparse
from dataclasses import replace

import numpy as np

import ditrain
from ditrain.documents import UNTYPED, batched
from ditrain.evaluation.calibration import calibration_error
from ditrain.evaluation.gold import read_gold
from ditrain.linking.identifiers import same_concept, split_ids
from ditrain.linking.resolving import in_terms_of
from ditrain.settings.inputs import GoldSettings
from ditrain.text.sentences import with_sentences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("model", "gold", "--ids", "--type"):
        parser.add_argument(name)
    given = parser.parse_args()
    linker = ditrain.load(given.model).linker
    gold = with_sentences(read_gold(GoldSettings(files=given.gold, ids=given.ids, type=given.type)))
    answers = [split_ids(m.concept_id) for d in in_terms_of(linker.scorer.vocabulary, gold) for m in d.mentions]
    untyped = [replace(d, mentions=[m._replace(type=UNTYPED) for m in d.mentions]) for d in gold]
    for name, documents in (("spans alone", untyped), ("spans and types", gold)):
        found = [each for batch in batched(documents) for each in linker.candidates(batch, 5)]
        pairs = [(each, ids) for each, ids in zip(found, answers, strict=True) if ids]
        right = [[any(same_concept(one.concept_id, id) for id in ids) for one in each] for each, ids in pairs]
        first = np.array([any(each[:1]) for each in right])
        scores = np.array([each[0].score if each else 0 for each, _ in pairs])
        print(
            f"{len(pairs):,} mentions, given {name}: accuracy {100 * first.mean():.1f}, in the first five "
            f"{100 * np.mean(list(map(any, right))):.1f}, calibration error {calibration_error(scores, first)}"
        )


if __name__ == "__main__":
    main()
