"""Tokens, mentions and rewriting, a whole batch of notes at a time."""
