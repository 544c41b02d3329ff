"""Opens a transformers checkpoint quietly, without unpickling it or running its code."""

from typing import Any

import torch
import transformers

from abbr_core.errors import UnabbrError
from abbr_core.models import hub


def open_checkpoint(
    name: str, model_class: Any, tokenizer_class: Any, **options: Any
) -> tuple[Any, Any]:
    """The model and the tokenizer in a folder, or under a Hugging Face name."""
    folder = hub.fetch(name)
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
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
