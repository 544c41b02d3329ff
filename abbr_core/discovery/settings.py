"""What `discover` can be asked for. The command line imports this, so it imports nothing heavy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Discovery:
    """None of this changes the pass over the notes, so a rerun may change any of it."""

    language: str = "pl"
    seed: int = 0
    abbreviations: tuple[str, ...] = ()
    """Instead of the best candidates. With a dot, only its dotted occurrences count."""
    min_count: int = 16
    max_letters: int = 5
    """Of a known word; an unknown one may be longer."""
    top: int = 300
    sample: int = 500
    """Occurrences of each short form that are clustered."""
    budget: int = 1200
    context: int = 3
    cluster_similarity: float = 0.7
    cluster_rows: tuple[int, int] = (2, 6)
    list_similarity: float = 0.2
    unsure_below: float = 0.9
    vector_tokens: int = 20_000_000
