"""Trying several values of a setting, and going on with the best on validation data."""
