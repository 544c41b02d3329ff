"""T5-family models that write the form and the lemma out, as the 2023 paper's do."""
