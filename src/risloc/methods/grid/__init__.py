"""What the model-based methods share: exact hypotheses, the likelihood, and the grid searches."""
