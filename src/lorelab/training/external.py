"""Handing a step's work to a script of `workflow/scripts/<tool>/`, in that tool's environment."""

import os
import subprocess
from pathlib import Path
from typing import Any

import torch

from lorelab.errors import LorelabError
from lorelab.files import read_json, write_json
from lorelab.pipeline.home import python_note, workflow_home
from lorelab.pipeline.step import ExternalStep
from lorelab.training.device import choose_device


def run_script(step: ExternalStep, script: str, work: Path, job: dict[str, Any]) -> dict[str, Any]:
    """Run a tool's script on a job. The script reads `job.json` in the folder `work`, and writes
    `result.json` there."""
    write_json(work / "job.json", job | {"device": choose_device().type})
    (work / "result.json").unlink(missing_ok=True)
    with start_script(step, script, str(work)) as process:
        if process.wait():
            raise failure(step, process.returncode)
    return read_json(work / "result.json")


def start_script(
    step: ExternalStep, script: str, *arguments: str, piped: bool = False
) -> subprocess.Popen[bytes]:
    assert step.tool
    python = python_note(step.root, step.tool).read_text(encoding="utf-8")
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    variables["HF_HUB_OFFLINE"] = "1"
    if choose_device().type == "cpu":
        variables["CUDA_VISIBLE_DEVICES"] = ""
    else:
        index, visible = torch.cuda.current_device(), os.environ.get("CUDA_VISIBLE_DEVICES")
        variables["CUDA_VISIBLE_DEVICES"] = visible.split(",")[index] if visible else str(index)
    command = [python, str(workflow_home() / "workflow/scripts" / step.tool / script), *arguments]
    with log_of(step).open("w") as log:
        pipe = subprocess.PIPE if piped else None
        return subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe or log, stderr=log)


def log_of(step: ExternalStep) -> Path:
    return step.folder / f"{step.tool}.log"


def failure(step: ExternalStep, status: int) -> LorelabError:
    last = (log_of(step).read_text(errors="replace").strip().splitlines() or [""])[-1]
    return LorelabError(f"{step.tool} ended with status {status}: {last} See {log_of(step)}.")
