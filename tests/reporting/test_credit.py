import re

from toy import ROOT

from lorelab.encoder.report.paper import URBIZU
from lorelab.experiment.config import load_config
from lorelab.experiment.plan import Plan
from lorelab.reporting.citations import bibtex
from lorelab.reporting.page import methods
from lorelab.translation.report.paper import TAMURA

METHODS = {"song2019", "he2023", "ri2022", "hu2025", "koehn2004"}


def work_of(target, *names):
    steps = Plan(load_config([ROOT / "config" / name for name in names])).needed_for(target)
    return [step for step in steps if not step.summarises]


def cited_methods(steps):
    return METHODS & set(re.findall(r"@\w+{(\w+),", bibtex(steps, [], [TAMURA, URBIZU])))


def test_only_the_methods_that_were_used_are_cited():
    assert cited_methods(work_of("translation", "irish-best.yaml")) == {"he2023", "koehn2004"}
    assert cited_methods(work_of("translation", "laptop.yaml")) == {"song2019", "koehn2004"}
    nested = work_of("encoder", "laptop.yaml", "artificial-first.yaml")
    assert cited_methods(nested) == {"ri2022", "koehn2004"}


def test_the_methods_say_that_spliced_pairs_come_from_the_real_ones():
    text = " ".join(methods(Plan(load_config([ROOT / "config/irish-best.yaml"])).studies))
    assert text.count("220,000 pairs that were joined from aligned phrases of the training") == 1
