"""Language models to and from flair."""

from typing import Any

from ditrain.embeddings.language_model import LanguageModel
from ditrain.errors import InputError


def to_flair(model: LanguageModel) -> Any:
    """A `flair.models.LanguageModel`. `FlairEmbeddings(it, tokenized_lm=False)` gives ditrain's features."""
    from flair.data import Dictionary
    from flair.models import LanguageModel as FlairModel

    dictionary = Dictionary()
    for symbol in model.symbols:
        dictionary.add_item(symbol)
    sizes = (model.rnn.hidden_size, model.rnn.num_layers, model.rnn.input_size)
    converted = FlairModel(dictionary, model.is_forward, *sizes, dropout=0.0)
    converted.load_state_dict(model.state_dict())
    return converted.eval()


def from_flair(name: str) -> LanguageModel:
    """Loads a flair model by its published name or its file. Such a file is a pickle: use only trusted ones."""
    from flair.embeddings import FlairEmbeddings

    try:
        source = FlairEmbeddings(name, has_decoder=True).lm
    except (ValueError, OSError) as error:
        raise InputError(f"Cannot load the flair model {name!r} ({error}). Check its name or path.") from None
    if source.proj is not None or source.recurrent_type.upper() != "LSTM":
        raise InputError(f"The flair model {name!r} is not a plain LSTM. Choose one without nout or a GRU.")
    sizes = (source.hidden_size, source.embedding_size, source.nlayers)
    model = LanguageModel(source.dictionary.get_items(), source.is_forward_lm, *sizes)
    model.load_state_dict(source.state_dict(), strict=source.decoder is not None)
    return model.eval()
