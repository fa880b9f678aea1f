import numpy as np
from toy import run, translation_plan

from lorelab.pipeline.records import facts_of
from lorelab.tokens.assignment import assign_by_rank
from lorelab.tokens.store import TokenArray
from lorelab.tokens.subwords import SPECIALS

CORPORA = {
    "english": {"text": "news"},
    "irish": {"side": "target"},
    "shuffled": {"shuffle": "english"},
    "random": {"language": "random"},
    "zipf": {"sentences": None},
}


def test_equal_ranks_share_a_row_and_ties_go_by_identifier():
    assignment = assign_by_rank(np.array([5, 9, 5, 0]), np.array([0, 7, 30, 7]))
    assert assignment.tolist() == [1, 2, 3, 0]


def test_the_five_corpora(project):
    plan = run(translation_plan(corpora=CORPORA), "translation_corpus")
    made = {s.folder.name: TokenArray.open(s.folder) for s in plan.of_stage("translation_corpus")}
    (vocabulary,) = plan.of_stage("translation_vocabulary")
    size, english = facts_of(vocabulary)["size"], made["english"]
    source, target = (TokenArray.open(vocabulary.array("train", s)) for s in ("source", "target"))

    assert len(english) == 960
    assert np.array_equal(made["irish"].ids, target.ids)
    for name in ("shuffled", "random", "zipf"):
        assert np.array_equal(made[name].lengths(), english.lengths())
    assert np.array_equal(made["shuffled"].counts(size), english.counts(size))
    assert sum(sorted(made["shuffled"][i]) == sorted(english[i]) for i in range(960)) < 5
    ranked = np.argsort(-(source.counts(size) + target.counts(size))[SPECIALS:], kind="stable")
    for name in ("random", "zipf"):
        counts = made[name].counts(size)
        assert not counts[:SPECIALS].any()
        assert (np.diff(counts[SPECIALS:][ranked]) <= 0).all()


def test_test_sentences_leave_the_pretraining_text(project):
    with (project / "news.txt").open("a") as news:
        news.write((project / "pairs.en").read_text().title())
    plan = run(translation_plan(corpora={"english": {"text": "news"}}), "translation_corpus")
    facts = facts_of(plan.of_stage("translation_corpus")[0])
    assert facts["reading"]["validation or test sentences, removed"] == 40
    assert facts["sentences"] == 960 + 260
