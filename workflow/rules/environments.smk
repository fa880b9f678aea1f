# Tools that cannot share lorelab's environment have their own, in envs/. A rule here builds one
# and notes its Python, to which the other rules hand their work.


rule flair_environment:
    output:
        temp(python_of("flair")),
    localrule: True
    conda:
        "../../envs/flair.yaml"
    params:
        script=LOCATE,
    shell:
        "python {params.script:q} {output:q}"


rule comet_environment:
    output:
        temp(python_of("comet")),
    localrule: True
    conda:
        "../../envs/comet.yaml"
    params:
        script=LOCATE,
    shell:
        "python {params.script:q} {output:q}"


rule fairseq_environment:
    output:
        temp(python_of("fairseq")),
    localrule: True
    conda:
        "../../envs/fairseq.yaml"
    params:
        script=LOCATE,
    shell:
        "python {params.script:q} {output:q}"
