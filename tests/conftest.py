import os

import pytest

from ditrain.matching.matcher import Matcher, compile_matcher
from ditrain.settings.inputs import MatchSettings
from ditrain.vocabulary.entity import Entity
from ditrain.vocabulary.store import Vocabulary
from tests.support import ROOT, SAMPLE


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    os.environ["DITRAIN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ.pop("RAY_ADDRESS", None)


@pytest.fixture
def write(tmp_path):
    """Writes a file, and gives its path."""

    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return str(path)

    return write


@pytest.fixture(scope="session")
def matcher_of(tmp_path_factory):
    """A matcher in which each name is an entity whose id is that name."""

    def matcher_of(names, kind="Chemical", **settings):
        folder = tmp_path_factory.mktemp("matcher")
        vocabulary = Vocabulary.of([Entity(name, [name], [kind]) for name in names])
        compile_matcher(vocabulary, MatchSettings(**settings), folder)
        return Matcher(folder)

    return matcher_of


@pytest.fixture(scope="session")
def data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the public data")
    return folder


@pytest.fixture(scope="session")
def tiny_models(tmp_path_factory):
    """A real BERT and a real BART, small and untrained, so that no test needs the hub."""
    import torch
    import transformers
    from tokenizers import ByteLevelBPETokenizer, processors

    folder, markers = tmp_path_factory.mktemp("models"), ["<s>", "<pad>", "</s>", "<unk>"]
    pieces = ByteLevelBPETokenizer()
    pieces.train([str(SAMPLE / "corpus.jsonl")], vocab_size=500, special_tokens=markers, show_progress=False)
    pieces.post_processor = processors.RobertaProcessing(("</s>", 2), ("<s>", 0), add_prefix_space=False)
    roles = dict(zip(["bos_token", "pad_token", "eos_token", "unk_token"], markers, strict=True))
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=pieces._tokenizer, **roles)
    torch.manual_seed(0)
    shared = {"vocab_size": len(tokenizer), "max_position_embeddings": 130}
    bert = transformers.BertConfig(
        hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64, **shared
    )
    halves = {"layers": 1, "attention_heads": 2, "ffn_dim": 64}
    sizes = {f"{half}_{name}": size for half in ("encoder", "decoder") for name, size in halves.items()}
    bart = transformers.BartConfig(d_model=32, normalize_before=False, **sizes, **shared)
    for name, model in (
        ("bert", transformers.BertModel(bert)),
        ("bart", transformers.BartForConditionalGeneration(bart)),
    ):
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder
