"""Subword models and token arrays."""
