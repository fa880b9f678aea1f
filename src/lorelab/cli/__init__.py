"""The `lorelab` command."""
