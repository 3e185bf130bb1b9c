"""Training through the channel, and the hyperparameter search."""
