"""Subword models, token arrays and artificial languages."""
