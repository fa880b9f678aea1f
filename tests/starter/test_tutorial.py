"""The tutorial's commands, with lorelab installed from its wheel into an empty environment."""

import os
import re
import shutil
import subprocess
import sys

import openpyxl
import pytest
from toy import ROOT

from lorelab.files import read_json_lines, stored_lines, write_lines


def write_her_files(folder):
    book = openpyxl.Workbook()
    book.active.append(["English", "Hausa"])
    for pair in zip(
        *(stored_lines(folder / f"pairs.{code}") for code in ("en", "ga")), strict=True
    ):
        book.active.append(pair)
    book.save(folder / "pairs.xlsx")
    for number, document in enumerate((folder / "news.txt").read_text().split("\n\n")[:-1]):
        write_lines(folder / "news" / f"{number}.txt", [document])
    sentences = read_json_lines(folder / "names.jsonl")
    rows = ("\n".join(map(" ".join, zip(*s.values(), strict=True))) + "\n" for s in sentences)
    write_lines(folder / "ner.conll", rows)


@pytest.mark.wheel
def test_the_tutorial_works_from_the_wheel(project):
    write_her_files(project)
    python, pip = project / "env/bin/python", ["-m", "pip", "--quiet"]
    subprocess.run([sys.executable, *pip, "wheel", "--no-deps", ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "env"], check=True)
    [wheel] = project.glob("lorelab-*.whl")
    subprocess.run([python, *pip, "install", "-c", ROOT / "constraints.txt", wheel], check=True)

    tutorial = (ROOT / "docs/tutorial.md").read_text()
    _install, *blocks = re.findall(r"(?s)```sh\n(.*?)```", tutorial)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    environment["PATH"] = f"{python.parent}{os.pathsep}{os.defpath}"
    command = [shutil.which("bash"), "-e", "-c", "".join(blocks)]
    ended = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stdout + ended.stderr

    results = project / "hausa/results/hausa"
    assert "encoder/ha/best/nerc FILE" in (results / "report.html").read_text()
    assert f"Report: {results}/report.html" in ended.stdout
    assert re.fullmatch(r"# .+\n\n.*112.*\n", (project / "hausa/out.md").read_text())
    assert '"tokens": ["Amina", "ta", "tafi", "Kano", "."]' in ended.stdout
