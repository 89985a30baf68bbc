"""Examples of a model's mistakes, each in its sentence."""

import random
from collections.abc import Sequence

from ditrain.documents import Document, Mention
from ditrain.evaluation.scores import is_right_link
from ditrain.linking.identifiers import split_ids
from ditrain.text.sentences import excerpt

_EXAMPLES = 20


def error_examples(
    gold: Sequence[Document], predicted: Sequence[Document], kind: str | None
) -> dict[str, list[Document]]:
    """A seeded draw of each kind. The two sides have the same documents, and `predicted` has their sentences."""
    found: dict[str, list[tuple[Document, Mention]]] = {"Missed": [], "Not in the gold": [], "Wrong concept": []}
    for truth, document in zip(gold, predicted, strict=True):
        wanted = {mention[:2]: mention for mention in truth.mentions}
        given = {m[:2]: m for m in document.mentions if not kind or m.type.lower() == kind.lower()}
        found["Missed"] += [(document, m._replace(note=None)) for span, m in wanted.items() if span not in given]
        for span, mention in given.items():
            if span not in wanted:
                found["Not in the gold"].append((document, mention))
            elif (ids := split_ids(wanted[span].concept_id)) and not is_right_link(split_ids(mention.concept_id), ids):
                found["Wrong concept"].append(
                    (document, mention._replace(note=f"gold: {', '.join(dict.fromkeys(ids))}"))
                )
    return {
        name: [excerpt(*pair) for pair in random.Random(0).sample(pairs, min(len(pairs), _EXAMPLES))]
        for name, pairs in found.items()
    }
