"""Opens a transformers checkpoint quietly, without unpickling it or running its code."""

from typing import Any

import torch
import transformers

from abbr_core.errors import UnabbrError
from abbr_core.models import hub


def silence_transformers() -> None:
    """Its load reports and progress bars would bury our own output."""
    logging: Any = transformers.logging
    logging.set_verbosity_error()
    logging.disable_progress_bar()


def open_checkpoint(
    name: str, model_class: Any, tokenizer_class: Any, **options: Any
) -> tuple[Any, Any]:
    """The model and the tokenizer in a folder, or under a Hugging Face name."""
    folder = hub.fetch(name)
    if not any(folder.glob("*.safetensors")):
        raise UnabbrError(
            f"{name} has no safetensors weights, and unabbr never unpickles. If you trust it, load "
            "it with transformers, call `save_pretrained(FOLDER)`, and name that folder."
        )
    silence_transformers()
    options = {"dtype": torch.float32, **options}
    try:
        model = model_class.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, **options
        )
        return model, tokenizer_class.from_pretrained(folder, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise UnabbrError(
            f"{name} is not a checkpoint that this kind of model can use: "
            f"{str(error).splitlines()[0]}"
        ) from error
