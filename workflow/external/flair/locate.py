"""Write the path of this environment's Python to the file named by the argument."""

import sys
from importlib.util import find_spec
from pathlib import Path

if find_spec("flair") is None:
    sys.exit(
        "lorelab: the flair baseline runs in a conda environment, and conda is not on PATH. "
        "Install conda (Miniforge has it), or remove flair from `baselines`."
    )
Path(sys.argv[1]).write_text(sys.executable, encoding="utf-8")
