"""The error that users see as one line."""


class LorelabError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""
