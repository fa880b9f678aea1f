"""Scores, significance tests and scaling laws."""
