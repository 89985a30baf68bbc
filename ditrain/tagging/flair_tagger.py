"""A trained network as a flair `SequenceTagger` that gives the same labels."""

from collections.abc import Sequence
from typing import Any

import torch
from flair.data import Dictionary, Tokenizer
from flair.embeddings import FlairEmbeddings, StackedEmbeddings, WordEmbeddings
from flair.models import SequenceTagger

from ditrain.embeddings.characters import CharacterEmbedding
from ditrain.embeddings.flair_models import to_flair
from ditrain.embeddings.stack import Embedding, Stack
from ditrain.embeddings.words import WordVectors
from ditrain.errors import InputError
from ditrain.tagging.crf import CRF
from ditrain.tagging.labels import OUTSIDE
from ditrain.tagging.network import Network
from ditrain.text.tokens import Tokens

_NEVER = -10_000.0


class FlairTokenizer(Tokenizer):  # type: ignore[misc]
    """ditrain's tokens, which are the ones that the tagger knows: `Sentence(text, use_tokenizer=FlairTokenizer())`."""

    def tokenize(self, text: str) -> list[str]:
        return Tokens([text]).words()


@torch.no_grad()
def sequence_tagger(embeddings: Stack, network: Network) -> Any:
    crf = network.scheme
    if not isinstance(crf, CRF):
        raise InputError("flair has no tie-or-break tagger. Train with train.method=crf.")
    hidden, stack = network.project.out_features, StackedEmbeddings([*map(_embedding, embeddings.parts)])
    lstm = torch.nn.LSTM(embeddings.width, hidden, bidirectional=True, batch_first=True)
    tagger = SequenceTagger(stack, _tags(network.types), "ner", hidden_size=hidden, reproject_embeddings=False)
    # flair's projection cannot narrow, so ours and the scaling before it are multiplied into the LSTM's input.
    weight = network.project.weight * network.scale
    bias = network.project.bias - weight @ network.mean
    for suffix, way in (("", network.left_to_right), ("_reverse", network.right_to_left)):
        own = way.state_dict()
        own["bias_ih_l0"] = own["bias_ih_l0"] + own["weight_ih_l0"] @ bias
        own["weight_ih_l0"] = own["weight_ih_l0"] @ weight[:, _flair_order(stack)]
        for name, value in own.items():
            lstm.get_parameter(name + suffix).copy_(value)
    tagger.rnn.load_state_dict(lstm.state_dict())
    tagger.linear.weight.zero_()[: crf.width] = network.score.weight
    tagger.linear.bias.fill_(_NEVER)[: crf.width] = network.score.bias
    # flair's moves are (to, from), and its last two labels are the start and the stop, which for us are O.
    moves, theirs = crf.moves.masked_fill(~crf.legal, _NEVER), tagger.crf.transitions.fill_(_NEVER)
    theirs[:-2, :-2], theirs[:-2, -2], theirs[-1, :-2] = moves.T, moves[OUTSIDE], moves[:, OUTSIDE]
    return tagger.eval()


def _tags(types: Sequence[str]) -> Any:
    tags = Dictionary(add_unk=False)
    for tag in ["O", *(f"{role}-{kind}" for kind in types for role in "BIES")]:
        tags.add_item(tag)
    return tags


def _embedding(part: Embedding) -> Any:
    if isinstance(part, CharacterEmbedding):
        return FlairEmbeddings(to_flair(part.model), tokenized_lm=False)
    if not isinstance(part, WordVectors):
        raise InputError("Only a tagger on character language models and word vectors can go to flair.")
    rows = {word: row for row, word in enumerate(part.words)}
    vectors = WordEmbeddings(None, vocab=rows, embedding_length=part.width, name="words")
    vectors.embedding.weight.copy_(part.vectors.roll(-1, 0))  # flair keeps the unknown word last
    return vectors


def _flair_order(stack: Any) -> torch.Tensor:
    """flair joins a token's embeddings in the order of their names."""
    columns = torch.arange(stack.embedding_length).split([part.embedding_length for part in stack.embeddings])
    return torch.cat([columns[n] for n in sorted(range(len(columns)), key=lambda n: stack.embeddings[n].name)])
