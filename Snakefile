# lorelab: pre-training when a language has little data. The manual starts at README.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/translation.smk"
include: "workflow/rules/encoder.smk"
include: "workflow/rules/flair.smk"
include: "workflow/rules/report.smk"


rule report:
    default_target: True
    input:
        outputs([plan.page, *plan.translation, *plan.encoder]),


rule download:
    input:
        outputs(plan.downloads),
        [FLAIR_PYTHON] if plan.of_stage("flair_task") else [],


rule translation:
    input:
        outputs(plan.translation),


rule encoder:
    input:
        outputs(plan.encoder),


rule models:
    input:
        outputs(plan.of_stage("translation_evaluate") + plan.of_stage("encoder_best")),


rule tables:
    input:
        outputs(plan.of_stage("table")),


rule figures:
    input:
        outputs(plan.of_stage("figure")),


onsuccess:
    if is_finished(plan.page):
        print(closing_words(plan))
