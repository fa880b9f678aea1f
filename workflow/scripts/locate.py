"""Write the path of this environment's Python to `<tool>.txt`, which is the argument."""

import sys
from importlib.util import find_spec
from pathlib import Path

note = Path(sys.argv[1])
# The folders beside this script bear the tools' names, and would pass for packages.
if not getattr(find_spec(note.stem), "origin", None):
    sys.exit(
        f"lorelab: {note.stem} runs in a conda environment, and conda is not on PATH. "
        f"Install conda (Miniforge has it), or take {note.stem} out of the config."
    )
note.write_text(sys.executable, encoding="utf-8")
