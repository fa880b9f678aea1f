"""Finding a language by its name, checking its options, and checking what it yields."""

import inspect
import runpy
from array import array
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from lorelab.artificial import languages
from lorelab.errors import LorelabError
from lorelab.files import sha256

TRIAL_LENGTHS = (1, 2, 9, 20)
CONTRACT = (
    "for each length, yield a list or array of at least one integer, or always a tuple of two"
)


def built_in() -> list[str]:
    functions = inspect.getmembers(languages, inspect.isfunction)
    return [name for name, function in functions if function.__module__ == languages.__name__]


class Language:
    """`name` is a function of `languages.py`, or the user's own as `FILE.py:FUNCTION`."""

    def __init__(self, name: str, options: Mapping[str, Any]) -> None:
        self.name = name
        file, _, function = name.rpartition(":")
        if file and not Path(file).is_file():
            raise LorelabError(f"{file} does not exist; its path is read from {Path.cwd()}")
        self.code = sha256(Path(file)) if file else ""
        """The checksum of the user's file."""
        known = own_functions(file, self.code) if file else vars(languages)
        if function not in (known if file else built_in()):
            choices = ", ".join(known if file else [*built_in(), "FILE.py:FUNCTION"])
            raise LorelabError(f"no language is called {name!r}; choose from {choices}")
        self.function: Callable[..., Iterable[Any]] = known[function]
        self.options = typed_options(self.function, options)
        """Those that differ from their defaults."""

    def trial(self, types: int) -> bool:
        """Make a few sentences, so that a fault shows before any job. True for pairs."""
        _, lengths = self.generate(np.array(TRIAL_LENGTHS), types, seed=0)
        return len(lengths) > len(TRIAL_LENGTHS)

    def generate(self, lengths: np.ndarray, types: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the symbols end to end, and the sentences' lengths. A target follows its
        source."""
        symbols, sizes, kinds = array("i"), array("q"), set()
        try:
            for made in self.function(lengths, types, np.random.default_rng(seed), **self.options):
                sides = made if isinstance(made, tuple) else (made,)
                kinds.add(len(sides))
                for side in map(np.asarray, sides):
                    if side.ndim != 1 or side.dtype.kind not in "iu" or not len(side):
                        raise ValueError(f"it yields {made!r:.60}; {CONTRACT}")
                    symbols.frombytes(side.astype(np.intc).tobytes())
                    sizes.append(len(side))
        except Exception as error:
            raise LorelabError(f"the language {self.name} fails: {error}") from error
        found = np.frombuffer(symbols, dtype=np.intc)
        if kinds not in ({1}, {2}) or len(sizes) != len(lengths) * max(kinds):
            raise LorelabError(f"the language {self.name} fails: {CONTRACT}")
        if found.min() < 0 or found.max() >= types:
            raise LorelabError(
                f"the language {self.name} yields symbols from {found.min()} to {found.max()}; "
                f"keep them from 0 to `types` - 1, here {types - 1}"
            )
        return found, np.frombuffer(sizes, dtype=np.int64)


@cache
def own_functions(file: str, _checksum: str) -> dict[str, Any]:
    try:
        names = runpy.run_path(file)
    except Exception as error:
        raise LorelabError(f"{file} fails as it loads: {error!r}; mend it") from error
    return {name: value for name, value in names.items() if inspect.isfunction(value)}


def typed_options(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Convert a config's options to their types. A config's values are text. An option's
    annotation, or else its default, gives its type."""
    known = list(inspect.signature(function, eval_str=True).parameters.values())[3:]
    for name in sorted(set(given) - {option.name for option in known}):
        listed = f"choose from {', '.join(o.name for o in known)}" if known else "it has none"
        raise LorelabError(f"{function.__name__} has no option {name!r}; {listed}")
    options = {}
    for option in (option for option in known if option.name in given):
        kind = type(option.default) if option.annotation is option.empty else option.annotation
        if kind in (type, type(None)):
            raise LorelabError(f"annotate {option.name} in {function.__name__} with its type")
        try:
            value = TypeAdapter(kind).validate_python(given[option.name])
        except ValidationError as error:
            remedy = error.errors()[0]["msg"].replace("Input", "it", 1)
            raise LorelabError(f"{option.name} is {given[option.name]!r}; {remedy}") from None
        if value != option.default:
            options[option.name] = value
    return options
