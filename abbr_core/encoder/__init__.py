"""The ranker's candidates, scored by a pretrained masked language model with LoRA adapters."""
