"""Training examples made by abbreviating the words of a corpus."""
