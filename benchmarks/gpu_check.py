"""Checks and times lorelab's training on a GPU: python benchmarks/gpu_check.py [result.json]

It needs torch, numpy, pydantic, sentencepiece and transformers, and no install, network or data.
Each case runs in a process of its own, so that none can take the others with it. Cases that do not
fit into the time are listed as such. Without a GPU, all run at toy size.
"""

import json
import multiprocessing
import os
import sys
import time
import traceback
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1] / "src"))

import gpu_cases

TOTAL_SECONDS, CASE_SECONDS, COMPILED_SECONDS = 450, 60, 120


def run_case(name: str, results: Connection) -> None:
    function, arguments, switch = gpu_cases.cases()[name]
    os.environ.update({switch: "1"} if switch else {})
    try:
        results.send({"status": "ok"} | function(*arguments))
    except Exception:
        results.send({"status": "failed", "error": traceback.format_exc(-3)})


def in_a_process(name: str, seconds: float) -> dict[str, Any]:
    # A forked process has the imports already. This one never touches CUDA, so that is safe.
    context = multiprocessing.get_context("fork")
    ours, theirs = context.Pipe(duplex=False)
    process = context.Process(target=run_case, args=(name, theirs))
    process.start()
    theirs.close()
    try:
        return ours.recv() if ours.poll(seconds) else {"status": "out of time"}
    except EOFError:
        return {"status": "failed", "error": "Its process died."}
    finally:
        process.kill()
        process.join()


def main() -> None:
    path, started = Path((sys.argv[1:] or ["gpu_check.json"])[0]), time.monotonic()
    results = {}
    for name, (_, _, switch) in gpu_cases.cases().items():
        left = TOTAL_SECONDS - (time.monotonic() - started)
        limit = min(left, COMPILED_SECONDS if switch == "LORELAB_COMPILE" else CASE_SECONDS)
        results[name] = in_a_process(name, limit) if left > 5 else {"status": "out of time"}
        path.write_text(json.dumps(results, indent=1) + "\n", encoding="utf-8")
        print(name, results[name], flush=True)
    sys.exit(any(each["status"] == "failed" for each in results.values()))


if __name__ == "__main__":
    main()
