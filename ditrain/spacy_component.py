"""A spaCy component: `nlp.add_pipe("ditrain", config={"model": "runs/chemicals/model"})`."""

from collections.abc import Iterable, Iterator

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import filter_spans, minibatch

import ditrain


class Component:
    """Sets `doc.ents`, and all mentions as `doc.spans[name]`. One that cuts through a token takes all of it."""

    def __init__(self, name: str, model: str | None) -> None:
        self._name, self._model = name, ditrain.load(model)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in minibatch(docs, batch_size):
            for doc, document in zip(batch, self._model.annotate([doc.text for doc in batch]), strict=True):
                spans = (
                    doc.char_span(m.start, m.end, m.type, m.concept_id or "", alignment_mode="expand")
                    for m in document.mentions
                )
                doc.spans[self._name] = list(filter(None, spans))
                doc.ents = filter_spans([*doc.spans[self._name], *doc.ents])
                yield doc


@Language.factory("ditrain", default_config={"model": None}, assigns=["doc.ents", "doc.spans"])
def make_component(nlp: Language, name: str, model: str | None) -> Component:
    return Component(name, model)
