"""Trains the form network on plain Polish text, whose own words are the answers."""
