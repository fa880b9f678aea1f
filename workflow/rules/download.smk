# The only rules that touch the network.


rule download_data:
    input:
        get_inputs,
    output:
        record="{folder}/run.json",
    log:
        "{folder}/job.log",
    wildcard_constraints:
        folder=folders("download_data"),
    localrule: True
    params:
        step=get_step,
    script:
        "../scripts/download_data.py"


rule download_model:
    input:
        get_inputs,
    output:
        record="{folder}/run.json",
    log:
        "{folder}/job.log",
    wildcard_constraints:
        folder=folders("download_model"),
    localrule: True
    params:
        step=get_step,
    script:
        "../scripts/download_model.py"


rule download_comet:
    input:
        get_inputs,
    output:
        record="{folder}/run.json",
    log:
        "{folder}/job.log",
    wildcard_constraints:
        folder=folders("download_comet"),
    localrule: True
    params:
        step=get_step,
    script:
        "../scripts/download_comet.py"
