# Tools that cannot share lorelab's environment have their own, in envs/. A rule here builds one
# and notes its Python, to which the other rules hand their work.


rule fairseq_environment:
    """Build fairseq's environment."""
    output:
        temp(python_of("fairseq")),
    log:
        f"{ROOT}/records/environments/fairseq.log",
    localrule: True
    conda:
        "../../envs/fairseq.yaml"
    params:
        script=LOCATE,
    shell:
        "python {params.script:q} {output:q} > {log:q}"


use rule fairseq_environment as flair_environment with:
    """Build Flair's environment."""
    output:
        temp(python_of("flair")),
    log:
        f"{ROOT}/records/environments/flair.log",
    conda:
        "../../envs/flair.yaml"


use rule fairseq_environment as comet_environment with:
    """Build COMET's environment."""
    output:
        temp(python_of("comet")),
    log:
        f"{ROOT}/records/environments/comet.log",
    conda:
        "../../envs/comet.yaml"
