"""Training data and one trainer for each kind of model."""
