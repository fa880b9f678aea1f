"""Quantities derived from finished runs."""
