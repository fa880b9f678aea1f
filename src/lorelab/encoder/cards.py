"""What the model cards of the encoder study say."""

from lorelab.encoder.steps import Checkpoint, Finetune
from lorelab.pipeline.records import facts_of
from lorelab.reporting.model_card import hub_header, write_card

LOAD = """
```python
from transformers import pipeline

model = pipeline({arguments})  # in this folder
print(model({call}))
```

{note}
"""
FILL_MASK = LOAD.format(
    arguments='"fill-mask", "."',
    call='"a <mask> b"',
    note="`AutoModel` and `AutoTokenizer` load it for fine-tuning.",
)
CUT = "`truncation` cuts long texts where training cut them."
TAGGING = """
```python
from transformers import pipeline

# In this folder. Without `stride`, the end of a long input would go untagged.
model = pipeline("token-classification", ".", aggregation_strategy="first", stride=4)
print(model("Your words , here ."))


def tag(words):
    inputs = model.tokenizer(words, is_split_into_words=True, return_tensors="pt")
    best = model.model(**inputs.to(model.device)).logits[0].argmax(-1).tolist()
    firsts = (inputs.word_to_tokens(i).start for i in range(len(words)))
    return [model.model.config.id2label[best[first]] for first in firsts]
```

Put spaces between words and punctuation as the training data has them. The pipeline guesses where
words begin, and errs at rare initials and unknown characters. `tag` gives a tag for each word
exactly as it was scored, for sentences within the tokenizer's `model_max_length`.
"""
USAGE = {
    "tagging": TAGGING,
    "classification": LOAD.format(
        arguments='"text-classification", "."', call='"Your text.", truncation=True', note=CUT
    ),
    "pairs": LOAD.format(
        arguments='"text-classification", "."',
        call='{"text": "One text.", "text_pair": "Another."}, truncation=True',
        note=CUT,
    ),
}


def write_checkpoint_card(step: Checkpoint) -> None:
    run = step.pretrained
    about = (
        f"A BERT of {run.shape.layers} layers and width {run.shape.width}, pre-trained for "
        f"{step.update:,} updates on {run.words:,} words. Losses are in nats, accuracy in percent."
    )
    header = hub_header("transformers", "fill-mask", [run.language])
    write_card(step.folder, f"{run.model} for {run.language}", about, step, FILL_MASK, header)


def write_task_card(step: Finetune) -> None:
    data, start = facts_of(step.data), f"The encoder {step.model}"
    if step.update is not None:
        start += f", pre-trained on {step.words:,} words" if step.update else ", not pre-trained"
    about = (
        f"{start}, fine-tuned with seed {step.seed} on {data['examples']['train']:,} examples. "
        f"Its labels are {', '.join(sorted(data['labels']['train']))}. Scores are in percent."
    )
    kind, title = step.data.source.dataset.kind, f"{step.task} for {step.language}"
    task = "token-classification" if kind == "tagging" else "text-classification"
    header = hub_header("transformers", task, [step.language])
    write_card(step.folder / "model", title, about, step, USAGE[kind], header)
