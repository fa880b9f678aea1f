"""What the model cards of the translation study say."""

from dataclasses import replace

from lorelab.data.readers.languages import in_english
from lorelab.pipeline.records import facts_of
from lorelab.reporting.card import Card
from lorelab.reporting.methods import listed
from lorelab.reporting.model_card import write_card
from lorelab.reporting.verdict import Verdict
from lorelab.translation.evaluate.steps import Evaluate, EvaluatePretrained, Exported
from lorelab.translation.report.prose.names import purpose_of
from lorelab.translation.report.prose.verdicts import verdict_of
from lorelab.translation.train.steps import pairs_trained_on

COMMAND = """
```sh
lorelab translate THIS_FOLDER in.txt -o out.txt
```
"""
MOSES = "It was trained on text tokenised by Moses, which this command applies and undoes."
CTRANSLATE2 = """
Or without lorelab, in this folder:

```python
import ctranslate2
import sentencepiece

subwords = sentencepiece.SentencePieceProcessor("source.spm")
translator = ctranslate2.Translator(".")


def translate(line):
    [result] = translator.translate_batch(
        [subwords.encode(line, out_type=str)],
        beam_size={beam},
        max_decoding_length={max_length},
        disable_unk=True,
        suppress_sequences=[["<s>"], ["<pad>"], ["<mask>"]]{placeholders},
    )
    return subwords.decode(result.hypotheses[0])


print(translate("Your sentence."))
```
"""
# What the script must add to the pieces that it never writes, if the model has placeholders.
NO_PLACEHOLDERS = " + [[chr(c)] for c in range(0xFDD0, 0xFDE8)]"
MARIAN = """
Or without lorelab, in this folder:

```python
from transformers import AutoModelForSeq2SeqLM, MarianTokenizer

tokenizer = MarianTokenizer.from_pretrained(".")
model = AutoModelForSeq2SeqLM.from_pretrained(".")


def translate(line):
    [ids] = model.generate(**tokenizer(line, return_tensors="pt"))
    return tokenizer.decode(ids, skip_special_tokens=True)


print(translate("Your sentence."))
```
"""
LIBRARIES = {"model": "ctranslate2", "transformers": "transformers"}
BEST = """
`model/` is the model for CTranslate2{other}. See there for how to load it.
The other files are its scores, and its translations of the validation and test sets with their
references.
"""


def write_cards(step: Exported, scripts: dict[str, str]) -> None:
    """Write a card into each of the run's model folders, with that folder's script."""
    card = translator_card(step, verdict_of(step))
    for name, script in scripts.items():
        usage = COMMAND + script + (differences(step, name) if "```python" in script else "")
        write_card(step.folder / name, replace(card, usage=usage, library=LIBRARIES[name]))


def differences(step: Exported, folder: str) -> str:
    """Say where the script in one of the run's folders departs from what was scored."""
    lacks = ["the cleaning of odd spaces and control characters", "the cutting of overlong lines"]
    if step.decoding.guards:
        lacks.append("the guards, which split sentences, carry numbers and names, and stop loops")
    if step.decoding.truecase:
        lacks.append("the truecasing of the source")
    if step.decoding.fit:
        lacks.append("the least length and repetition penalty that were fitted to validation data")
    text = f"\n**This script is not quite what was scored.** It lacks {listed(lacks)}."
    if folder == "transformers":
        text += " The beam search of `generate` may also choose other words."
    elif step.tool:
        text += " fairseq's beam search, which was scored, may also choose other words."
    return text


def best_card(step: Exported, verdict: Verdict | None) -> Card:
    other = ", and `transformers/` the same for that library"
    usage = BEST.format(other=other if len(step.model_folders()) > 1 else "")
    return replace(translator_card(step, verdict), usage=COMMAND + usage)


def translator_card(step: Exported, verdict: Verdict | None) -> Card:
    source, target = map(in_english, step.data.languages)
    limits = [
        f"It is for translating {source} text like that of {step.data.source.name} into {target}. "
        "Expect less on other kinds of text: the command lorelab evaluate scores it on yours.",
        "It may drop, add or change facts while it reads well. Do not rely on it for health, law "
        "or safety.",
    ]
    if not step.decoding.guards:
        limits.append("Give it one sentence at a time.")
    if step.text.lowercase and isinstance(step, Evaluate):
        limits.append("It writes in lower case.")
    if isinstance(step, EvaluatePretrained):
        limits.append("If its base model has seen the test sentences, its scores are too high.")
    return Card(
        title=purpose_of(step),
        about=f"{about(step)} {step.learned or ''}".strip(),
        usage=COMMAND,
        limits=limits,
        verdict=verdict,
        run=step,
        test_data=step.data.source.name,
        task="translation",
        languages=step.data.languages,
    )


def about(step: Exported) -> str:
    if isinstance(step, EvaluatePretrained):
        facts = facts_of(step.prepared)
    else:
        assert isinstance(step, Evaluate)
        facts = facts_of(step.trained) | {"training_pairs": pairs_trained_on(step.trained)}
    text = f"A Transformer of {facts['parameters']:,} parameters"
    if not (trained := step.trained):
        return f"{text}, as it is after others' pre-training."
    pairs = f"{facts['training_pairs']:,} sentence pairs"
    text += f", trained on {pairs} {trained.origin}, with seed {trained.seed}."
    return f"{text} fairseq trained it, and made the scored translations." if step.tool else text
