"""Handing work to a script in another conda environment. Only files pass between the two."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lorelab.errors import LorelabError
from lorelab.experiment.home import workflow_home
from lorelab.files import read_json, write_json
from lorelab.training.device import choose_device


@dataclass(frozen=True)
class Environment:
    """`tool` names both `envs/<tool>.yaml` and the folder `workflow/external/<tool>/`."""

    tool: str
    python: Path

    @classmethod
    def noted_in(cls, note: str) -> "Environment":
        """The rules in `environments.smk` write each one's Python to `<tool>.txt`."""
        return cls(Path(note).stem, Path(Path(note).read_text(encoding="utf-8")))

    def run(self, script: str, work: Path, job: dict[str, Any], log: Path) -> dict[str, Any]:
        """The script reads `job.json` in the folder `work`, and writes `result.json` there."""
        device = choose_device().type
        write_json(work / "job.json", job | {"device": device})
        (work / "result.json").unlink(missing_ok=True)
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
        variables["HF_HUB_OFFLINE"] = "1"
        if device == "cpu":
            variables["CUDA_VISIBLE_DEVICES"] = ""
        command = [self.python, workflow_home() / "workflow/external" / self.tool / script, work]
        with log.open("w") as output:
            status = subprocess.run(command, stdout=output, stderr=output, env=variables).returncode
        if status:
            last = (log.read_text(errors="replace").strip().splitlines() or [""])[-1]
            raise LorelabError(f"{self.tool} ended with status {status}: {last} See {log}.")
        return read_json(work / "result.json")
