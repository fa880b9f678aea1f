import unicodedata

import pytest
from toy import TRANSLATION, plan_of, run, translation_plan

from lorelab.errors import LorelabError
from lorelab.files import stored_lines
from lorelab.pipeline.records import facts_of, required_record
from lorelab.reporting.cells import score_cell
from lorelab.tokens.store import TokenArray
from lorelab.tokens.subwords import load_subwords
from lorelab.translation.report.paper import TAMURA


def plan_for(folder, train, test, **setting):
    """The same text on both sides, unless a line is a pair."""
    files = {}
    for split, lines in {"train": train, "valid": test, "test": test}.items():
        files[split] = [f"{split}.en", f"{split}.ga"]
        for side, name in enumerate(files[split]):
            texts = [line if isinstance(line, str) else line[side] for line in lines]
            (folder / name).write_text("\n".join(texts) + "\n", encoding="utf-8")
    changes = {"data": {"pairs": files}, "translation": {"toy": setting}}
    return plan_of(TRANSLATION, changes)


def vocabulary_of(plan):
    return run(plan, "translation_vocabulary").of_stage("translation_vocabulary")[0]


def restored(step):
    model, tokens = load_subwords(step.folder), TokenArray.open(step.array("train", "target"))
    return [model.decode(tokens[i].tolist()) for i in range(len(tokens))]


def test_the_vocabulary_size_is_a_ceiling(project):
    plan = plan_for(project, ["ama ba", "kofi wo fie"], ["ba fie"], vocabulary={"size": 8000})
    run(plan, "translation_evaluate")
    step = vocabulary_of(plan)
    size = facts_of(step)["size"]
    assert size == len(load_subwords(step.folder)) < 60
    assert facts_of(plan.of_stage("translation_train")[0])["parameters"] == 32 * size + 21_376


def test_a_vocabulary_too_small_for_the_letters_says_what_is_needed(project):
    with pytest.raises(LorelabError, match=r"Raise `vocabulary.size` to at least \d+"):
        vocabulary_of(translation_plan(vocabulary={"size": 10}))


def test_a_rare_letter_is_kept_and_unknown_ones_are_reported(project):
    step = vocabulary_of(plan_for(project, ["ama ne kofi ba fie"] * 500 + ["ŋma"], ["ɔba ɔ"]))
    assert restored(step)[-1] == "ŋma"
    unknown = facts_of(step)["unknown_characters"]
    assert unknown == {"train": {}, "valid": {"ɔ": 4}, "test": {"ɔ": 4}}


def test_spellings_survive(project):
    lines = ["kʷatʰa ma²", "می\u200cخواهم", "d'fhág sé", "ng'ombe", "Ọ̀rọ̀ àgbà", "ﬁ … ½", "ab " * 60]
    lines = [unicodedata.normalize("NFC", line.strip()) for line in lines]
    assert restored(vocabulary_of(plan_for(project, lines, ["ma"]))) == lines


def test_moses_warns_where_it_splits_words_for_good(project):
    plan = plan_for(project, ["ng'ombe wawili", "sawa, asante."], ["sawa"], text={"moses": True})
    step = vocabulary_of(plan)
    assert restored(step)[1] == "sawa , asante ."
    assert any("1 of the first 2" in w and "ombe" in w for w in required_record(step)["warnings"])


def test_references_are_nfc_too(project):
    line = "D'fhág Seán an cúrsa go luath inné"
    pair = (line, unicodedata.normalize("NFD", line))
    plan = run(plan_for(project, ["ama"], [pair]), "translation_copy")
    assert score_cell(
        TAMURA, plan.of_stage("translation_copy"), "test", "bleu", ""
    ).mean == pytest.approx(100)


@pytest.mark.parametrize(("policy", "left"), [("remove", 1), ("report", 2)])
def test_overlap_is_counted_and_never_taken_from_test(project, policy, left):
    plan = plan_for(
        project, ["Wash your HANDS!", "ama"], ["wash your hands"], pairs={"overlap": policy}
    )
    facts = facts_of(run(plan, "translation_data").of_stage("translation_data")[0])
    assert facts["training_pairs_also_in"] == {"valid": 1, "test": 1}
    assert facts["pairs"] == {"train": left, "valid": 1, "test": 1}


def test_samples_are_seeded_and_nested(project):
    def sample(size, seed):
        plan = run(translation_plan(pairs={"train": size, "seed": seed}), "translation_data")
        return set(stored_lines(plan.of_stage("translation_data")[0].text("train", "source")))

    small = sample(30, 1)
    assert len(small) == 30
    assert small < sample(100, 1)
    assert small == sample(30, 1) != sample(30, 2)
    with pytest.raises(LorelabError, match="asks for 1,000 pairs, but pairs has only 260"):
        sample(1000, 1)
