"""Pretrained models, by their name on the Hugging Face hub or their folder."""

from pathlib import Path

from ditrain import storage
from ditrain.errors import InputError


def model_folder(name: str) -> Path:
    """Downloads a model once. After that the hub is not asked again, so a run works offline."""
    if storage.is_remote(name) or Path(name).is_dir():
        return storage.local(name)
    from huggingface_hub import snapshot_download
    from huggingface_hub.utils import disable_progress_bars  # type: ignore[attr-defined]

    disable_progress_bars()
    small = ["*.json", "*.txt", "*.model"]
    problem: object = "it has no PyTorch weights"
    for cached_only in (True, False):
        for weights in ("model*.safetensors", "pytorch_model*.bin"):
            try:
                found = snapshot_download(name, allow_patterns=[*small, weights], local_files_only=cached_only)
            except (OSError, ValueError) as error:
                problem = str(error).strip().partition("\n")[0]
                break
            if _is_whole(Path(found), weights):
                return Path(found)
    raise InputError(f"Cannot get the model {name!r}: {problem} Check the name and the network, or give a folder.")


def _is_whole(folder: Path, weights: str) -> bool:
    tokenizer = any((folder / name).exists() for name in ("tokenizer.json", "vocab.txt", "spiece.model"))
    return tokenizer and (folder / "config.json").exists() and any(folder.glob(weights))


def quiet_transformers() -> None:
    from transformers.utils import logging

    logging.set_verbosity_error()
    logging.disable_progress_bar()
