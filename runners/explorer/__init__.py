"""The Abbreviation Explorer: a local server and its page."""
