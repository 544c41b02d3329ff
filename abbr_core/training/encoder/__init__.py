"""`train --kind encoder`: shared pre-training, and then one adapter for each member."""

from abbr_core.training.encoder.run import train

__all__ = ["train"]
