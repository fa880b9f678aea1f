"""Running the Python that a model card shows."""

import contextlib
import re


def follow_card(folder):
    """The names that the card's script defines."""
    [script] = re.findall(r"(?s)```python\n(.*?)```", (folder / "README.md").read_text())
    with contextlib.chdir(folder):
        exec(script, names := {})
    return names
