"""Examples of a model's mistakes, each in its sentence."""

import random
from collections.abc import Sequence

from ditrain.documents import Document, Mention
from ditrain.evaluation.scores import is_right_link, predictions_of
from ditrain.linking.identifiers import split_ids
from ditrain.text.sentences import excerpt

_EXAMPLES = 20


def error_examples(
    gold: Sequence[Document], predicted: Sequence[Document], kind: str | None
) -> dict[str, list[Document]]:
    """A seeded draw of each kind. The two sides have the same documents, and `predicted` has their sentences."""
    found: dict[str, list[tuple[Document, Mention]]] = {"Missed": [], "Not in the gold": [], "Wrong concept": []}
    links = any(mention.concept_id for document in predicted for mention in document.mentions)
    for truth, document in zip(gold, predicted, strict=True):
        wanted = {mention[:2]: mention for mention in truth.mentions}
        given = {mention[:2]: mention for mention in predictions_of(kind, document.mentions)}
        found["Missed"] += [(document, m._replace(note=None)) for span, m in wanted.items() if span not in given]
        for span, mention in given.items():
            ids = split_ids(wanted[span].concept_id) if links and span in wanted else []
            if span not in wanted:
                found["Not in the gold"].append((document, mention))
            elif ids and not is_right_link(split_ids(mention.concept_id), ids):
                note = f"gold: {', '.join(dict.fromkeys(ids))}"
                found["Wrong concept"].append((document, mention._replace(note=note)))
    return {
        name: [excerpt(*pair) for pair in random.Random(0).sample(pairs, min(len(pairs), _EXAMPLES))]
        for name, pairs in found.items()
    }
