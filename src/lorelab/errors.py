"""The error that users see as one line."""

import errno
import os


class LorelabError(Exception):
    """A fault that the user can mend. The message names the cause and the remedy."""


class Stopped(LorelabError):
    """A run was asked to stop, and can go on from where it was."""


def cause_of(error: BaseException) -> str:
    """Return one line on why a step failed."""
    link: BaseException | None = error
    # torch and safetensors wrap the system's error, or pass on only its text.
    while link and not isinstance(link, LorelabError):
        if any(os.strerror(number) in str(link) for number in (errno.ENOSPC, errno.EDQUOT)):
            return "The disk or its quota is full. Free some space, and run the same command."
        if isinstance(link, OSError) and link.errno in (errno.EACCES, errno.EROFS):
            return f"{link.filename}: {link.strerror}. Change its permissions, or work in a copy."
        link = link.__context__
    if isinstance(error, LorelabError):
        return str(error)
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0]}"
