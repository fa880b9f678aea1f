# Both papers, whole and at full size. docs/papers.md maps their tables and figures to targets.
# Keys that are left out have the papers' values as their defaults.
name: paper

translation:
  en-de-30k: &en-de
    data: wmt14-en-de
    pairs: {train: 30k, overlap: report}
    text: {moses: true}
    corpora:
      english: {text: newscrawl-2007-en}
      german: {text: newscrawl-2007-de, like: target}
      english_shuf: {shuffle: english}
      random: {language: random}
      zipf: {language: zipf}
    objectives: [mass, ae, sbst]
    model: {encoder_layers: 6, decoder_layers: 6, width: 512}
    finetuning: {warmup: 4000}
    scratch: {learning_rate: 5e-4}
    # The paper names wmt22-comet-da, but its negative scores can only come from this model.
    comet: Unbabel/wmt20-comet-da
    ablations: {corpora: [english, english_shuf, random, zipf], transfer: all, freeze: all}
  en-de-100k:
    <<: *en-de
    pairs: {train: 100k, overlap: report}
    ablations: {}
  en-ga:
    data: loresmt-en-ga
    pairs: {overlap: report}
    text: {moses: true, lowercase: true}
    corpora:
      english: {text: newscrawl-2007-en}
      english_shuf: {shuffle: english}
      random: {language: random}
      zipf: {language: zipf}
    objectives: [mass, ae, sbst]
    comet: Unbabel/wmt20-comet-da

encoder:
  eu: &grid
    text: urbizu-eu
    held_out_text: urbizu-eu-held-out
    sampling: {held_out_words: 1M, overlap: report}
    words: [5M, 25M, 125M]
    vocabulary: {character_coverage: 0.9995}
    models: [bert_16m, bert_51m, bert_124m]
    pretraining: {checkpoints: [100k, 200k, 300k, 400k]}
    tasks:
      nerc: {data: basqueglue-nerc, examples: &all {overlap: report}}
      topic: {data: basqueglue-bhtc, examples: *all}
      sa: {data: basqueglue-bec, examples: *all}
      qnli: {data: basqueglue-qnli, examples: *all}
    baselines: [flair, mbert]
    comparisons:
      fixed_budget:
        - {model: bert_51m, words: 125M}
        - {model: bert_124m, words: 125M, update: 200k}
      early_checkpoint:
        - {model: bert_16m, words: 5M, update: 100k}
        - {model: bert_16m, words: 5M}
        - {model: bert_51m, words: 5M, update: 100k}
        - {model: bert_51m, words: 5M}
  es:
    <<: *grid
    text: urbizu-es
    held_out_text: urbizu-es-held-out
    tasks:
      nerc: {data: conll2002-es, examples: *all}
      topic: {data: mldoc-es, examples: *all}
      sa: {data: intertass-es, examples: *all}
      qnli: {data: qnli-es, examples: *all}
  sw:
    <<: *grid
    text: urbizu-sw
    held_out_text: urbizu-sw-held-out
    tasks:
      nerc: {data: masakhaner2-sw, examples: *all}
      topic: {data: topic-sw, examples: *all}
      sa: {data: swahbert-sentiment, examples: *all}
      qnli: {data: qnli-sw, examples: *all}
  fi:
    <<: *grid
    text: urbizu-fi
    held_out_text: urbizu-fi-held-out
    tasks:
      nerc: {data: finer-fi, examples: *all}
      topic: {data: yle-fi, examples: *all}
      sa: {data: finnsentiment-fi, examples: *all}
      qnli: {data: qnli-fi, examples: *all}
