"""Finds a corpus's own abbreviations, and chooses the few occurrences that are worth labelling."""
