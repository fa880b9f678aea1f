# lorelab: pre-training when a language has little data. The manual starts at README.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/encoder.smk"
include: "workflow/rules/environments.smk"
include: "workflow/rules/report.smk"


rule report:
    default_target: True
    input:
        outputs("report"),


rule download:
    input:
        outputs("download"),
        [python_of(tool) for tool in TOOLS],


rule translation:
    input:
        outputs("translation"),


rule encoder:
    input:
        outputs("encoder"),


rule models:
    input:
        outputs("models"),


rule tables:
    input:
        outputs("tables"),


rule figures:
    input:
        outputs("figures"),


onsuccess:
    if is_finished(plan.page):
        print(closing_words(plan))
