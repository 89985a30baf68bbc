import numpy as np
import pytest
import torch

from ditrain.embeddings.characters import CharacterEmbedding
from ditrain.embeddings.encoder import Encoder
from ditrain.embeddings.flair_models import from_flair, to_flair
from ditrain.embeddings.language_model import LanguageModel
from ditrain.embeddings.text import UNKNOWN
from ditrain.text.sentences import Sentences

TEXTS = ["Ca2+ binds  β-carotene (fast).", "zinc", "A longer sentence, with 漢 in it"]


@pytest.mark.parametrize("forward", [True, False])
def test_flair_gives_the_same_features_and_takes_the_model_back(forward, tmp_path):
    from flair.data import Sentence, Token
    from flair.embeddings import FlairEmbeddings

    torch.manual_seed(0)
    model = LanguageModel([UNKNOWN, *"\n abcdefghijklmnopqrstuvwxyzβ().+"], forward, 16).eval()
    to_flair(model).save(tmp_path / "lm.pt")
    theirs = []
    for text in TEXTS:
        tokens = Sentences.of([text]).tokens
        sentence = Sentence([Token(word) for word in tokens.words()])
        for token, end in zip(sentence, tokens.ends, strict=True):
            token.whitespace_after = int(text[end : end + 1] == " ")
        FlairEmbeddings(str(tmp_path / "lm.pt"), tokenized_lm=False).embed(sentence)
        theirs += [token.embedding for token in sentence]
    for ours in (model, from_flair(str(tmp_path / "lm.pt"))):
        assert torch.allclose(CharacterEmbedding(ours)(Sentences.of(TEXTS)), torch.stack(theirs), atol=1e-5)


def test_an_encoder_averages_a_spans_subwords(tiny_models):
    encoder = Encoder(tiny_models / "bert")
    encoded = encoder.tokenizer("Rats received morphine.", return_offsets_mapping=True, return_tensors="pt")
    layers = encoder.model(encoded.input_ids, output_hidden_states=True).hidden_states
    starts, ends = encoded.offset_mapping[0].T
    expected = torch.stack(layers[-3:]).mean(0)[0, (ends > 14) & (starts < 22)].mean(0)
    vectors = encoder.spans(Sentences.of(["Hi.", "Rats received morphine."]), np.array([18, 0]), np.array([26, 2]))
    assert torch.allclose(vectors[0], expected, atol=0.05)


def test_tokens_past_the_encoders_window_have_features(tiny_models):
    features = Encoder(tiny_models / "bert")(Sentences.of(["xqzj " * 300]))
    assert features.shape == (300, 32)
    assert features.abs().sum(1).min() > 0
