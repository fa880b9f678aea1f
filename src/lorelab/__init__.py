"""Pre-training when a language has little data."""
