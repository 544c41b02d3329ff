"""What `synth` can be asked for. The command line imports this, so it imports nothing heavy."""

from dataclasses import dataclass

METHODS = ("algorithmic", "dictionary", "prefix", "teacher")
STRATEGIES = ("first", "first_last", "first_mid", "first_mid_last")
LISTS = ("AL", "SL", "CL")
SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Recipe:
    """How examples are made from notes. The n-th of the weights of a length is for length n."""

    language: str = "pl"
    seed: int = 0
    window: tuple[int, int] = (140, 200)
    per_window: int = 1
    min_letters: int = 4
    span_weights: tuple[float, ...] = (8, 1.5, 0.5)
    strategy_weights: tuple[float, ...] = (1, 1, 1, 1)
    prefix_weights: tuple[float, ...] = (1, 1, 1, 1)


@dataclass(frozen=True)
class Sampling:
    """Which of the examples are kept. A rerun that changes only this reads no notes again."""

    cap: int = 100
    """For each short form, sense and inflected form; 0 is no cap."""
    negative_cap: int = 3
    method_weights: tuple[float, ...] | None = None
    """One for each of `METHODS`."""
    limit: int | None = None
    split_weights: tuple[float, ...] = (98, 1, 1)
