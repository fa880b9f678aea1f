"""How long fairseq takes to reach the validation loss of a short run of our best recipe."""

from pathlib import Path

from workloads import prepare

from lorelab.experiment.config import load_config
from lorelab.experiment.plan import Plan
from lorelab.files import read_json_lines
from lorelab.pipeline.records import required_record

CONFIG = Path(__file__).with_suffix(".yaml")


def main() -> None:
    _, ours, peer = Plan(load_config([CONFIG])).of_stage("translation_train")
    prepare(ours.record, peer.record, config=CONFIG)
    own, theirs = (
        [entry for entry in read_json_lines(run.folder / "log.jsonl") if "valid_loss" in entry]
        for run in (ours, peer)
    )
    loss = own[-1]["valid_loss"]
    earlier = sum(required_record(step)["seconds"] for step in (ours.start.corpus, ours.start))
    print(f"lorelab: {loss:.2f} after {earlier + own[-1]['seconds']:.0f} s, with the splicing")
    reached = next((entry for entry in theirs if entry["valid_loss"] <= loss), theirs[-1])
    print("fairseq: {valid_loss:.2f} after {seconds:.0f} s and {update} updates".format(**reached))


if __name__ == "__main__":
    main()
