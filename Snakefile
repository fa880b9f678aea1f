# lorelab: pre-training when a language has little data. The manual starts at README.md.


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"
include: "workflow/rules/step.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/encoder.smk"
include: "workflow/rules/environments.smk"
include: "workflow/rules/report.smk"


rule report:
    """Everything, up to report.html."""
    default_target: True
    input:
        outputs("report"),


rule download:
    """All data sets, models and conda environments, so that no later job needs the network."""
    input:
        outputs("download"),
        [python_of(tool) for tool in TOOLS],


rule translation:
    """The translation study's runs, scores, tables and figures."""
    input:
        outputs("translation"),


rule encoder:
    """The encoder study's runs, scores, tables and figures."""
    input:
        outputs("encoder"),


rule models:
    """All translation models, and the best model for each task."""
    input:
        outputs("models"),


rule tables:
    """All tables, and the runs that they show."""
    input:
        outputs("tables"),


rule figures:
    """All figures, and the runs that they show."""
    input:
        outputs("figures"),


onsuccess:
    if is_finished(plan.page) and not is_watched():
        print(closing_words(plan))
