"""Splits, readers, parts and the manifest that every corpus job shares."""
