"""Acronyms that a corpus defines itself: finding, mining, modelling and correcting them."""
