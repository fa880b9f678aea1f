"""The one training loop that both studies use."""
