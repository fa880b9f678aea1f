# The translation study. Its steps and folders are laid out in src/lorelab/translation/grid.py.


use rule step as translation_data with:
    """Choose the pairs, and write {train,valid,test}.{source,target}."""
    input:
        records_of("source"),
    wildcard_constraints:
        folder=folders("translation_data"),


use rule step as translation_vocabulary with:
    """Learn the joint BPE model, and write the pairs as token arrays."""
    input:
        records_of("data"),
    wildcard_constraints:
        folder=folders("translation_vocabulary"),


use rule step as translation_corpus with:
    """Write a real, shuffled, spliced or artificial corpus as a token array."""
    input:
        records_of("vocabulary", "data", "source", "original", "lengths"),
    wildcard_constraints:
        folder=folders("translation_corpus"),


use rule step as translation_statistics with:
    """Count a corpus's n-grams, for the tables and figures."""
    input:
        records_of("corpus", "vocabulary"),
    wildcard_constraints:
        folder=folders("translation_statistics"),


use rule step as translation_pretrain with:
    """Pre-train on a corpus, on any number of GPUs. Writes model.safetensors and log.jsonl."""
    input:
        records_of("corpus", "vocabulary"),
    wildcard_constraints:
        folder=folders("translation_pretrain"),
    threads: training_threads


use rule step as translation_train with:
    """Train on the pairs, on one GPU. Writes model.safetensors and log.jsonl."""
    input:
        records_of("start", "vocabulary", "trials", "trial_inputs"),
    wildcard_constraints:
        folder=folders("translation_train"),
    threads: training_threads


use rule step as translation_evaluate with:
    """Export a model to model/ and transformers/, translate with it, and score that."""
    input:
        records_of("trained", "vocabulary", "data"),
    output:
        record="{folder}/run.json",
        scores="{folder}/scores.csv",
        valid="{folder}/valid.hyp",
        test="{folder}/test.hyp",
        counts="{folder}/test.counts.npz",
    wildcard_constraints:
        folder=folders("translation_evaluate"),
    threads: training_threads


use rule step as translation_copy with:
    """Score the untranslated source, which is the floor for every model."""
    input:
        records_of("data"),
    output:
        record="{folder}/run.json",
        scores="{folder}/scores.csv",
        valid="{folder}/valid.hyp",
        test="{folder}/test.hyp",
        counts="{folder}/test.counts.npz",
    wildcard_constraints:
        folder=folders("translation_copy"),


use rule step as comet_score with:
    """Score a run's translations with COMET, on one GPU."""
    input:
        records_of("scored", "data", "model"),
    output:
        record="{folder}/run.json",
        scores="{folder}/scores.csv",
        counts="{folder}/test.counts.npz",
    wildcard_constraints:
        folder=folders("comet_score"),
    threads: training_threads
