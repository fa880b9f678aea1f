"""An artificial language as a step holds it."""

from collections.abc import Mapping
from typing import Any

from lorelab.artificial.generator import Language
from lorelab.errors import LorelabError
from lorelab.pipeline.settings import KeyProblem
from lorelab.pipeline.step import Step


class FromLanguage(Step):
    language: str
    options: tuple[tuple[str, Any], ...] = ()
    code: str = ""
    """The checksum of the file of a user's language."""
    parallel: bool = False
    """Whether its sequences are sources and targets in turn."""
    seed: int

    def cites(self) -> set[str]:
        return super().cites() | {self.language}


def language_fields(
    name: str, options: Mapping[str, Any], pieces: int, key: str = ""
) -> dict[str, Any]:
    """Try a language, and return the fields of its `FromLanguage` step. A fault is blamed on the
    config's `key`. `pieces` is the ceiling of the vocabulary, whose real size is not known yet."""
    try:
        language = Language(name, options)
        parallel = language.trial(max(2, pieces))
    except LorelabError as error:
        raise KeyProblem(key, str(error)) from None
    given = tuple(sorted(language.options.items()))
    return {"language": name, "options": given, "code": language.code, "parallel": parallel}
