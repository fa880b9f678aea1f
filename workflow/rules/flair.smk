# The Flair baseline. Flair pins an older transformers, so it has a conda environment of its own.
# One rule finds that environment's Python, and the others hand their training to it.


rule flair_environment:
    output:
        temp(FLAIR_PYTHON),
    localrule: True
    conda:
        "../../envs/flair.yaml"
    params:
        script=f"{FLAIR_SCRIPTS}/locate.py",
    shell:
        "python {params.script:q} {output:q}"


rule flair_characters:
    input:
        get_flair_inputs,
    output:
        record="{folder}/run.json",
    log:
        "{folder}/job.log",
    wildcard_constraints:
        folder=folders("flair_characters"),
    threads: get_training_threads
    params:
        step=get_step,
        python=FLAIR_PYTHON,
        scripts=FLAIR_SCRIPTS,
    script:
        "../scripts/flair_characters.py"


rule flair_task:
    input:
        get_flair_inputs,
    output:
        record="{folder}/run.json",
        scores="{folder}/scores.csv",
    log:
        "{folder}/job.log",
    wildcard_constraints:
        folder=folders("flair_task"),
    threads: get_training_threads
    params:
        step=get_step,
        python=FLAIR_PYTHON,
        scripts=FLAIR_SCRIPTS,
    script:
        "../scripts/flair_task.py"
