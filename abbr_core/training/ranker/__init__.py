"""Trains the ranker: on synthetic examples first, then on labelled ones."""

from abbr_core.training.ranker.stages import train

__all__ = ["train"]
