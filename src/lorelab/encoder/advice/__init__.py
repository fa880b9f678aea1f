"""What to train: the evidence, a regression through it, and the best point within a budget."""
