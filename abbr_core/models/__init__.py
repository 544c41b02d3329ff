"""Models that answer mentions, and how they are stored and combined."""
