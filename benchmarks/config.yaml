# The data and the trained weights of the benchmarks. Both models have their papers' shapes.
name: bench

translation:
  en-ga:
    data: loresmt-en-ga
    pairs: {overlap: report}
    text: {moses: true, lowercase: true}
    corpora:
      zipf: {language: zipf, sentences: 200k}
    # Just enough for beam search to write sensible sentences. With the paper's order of layer
    # norms, so short a run learns little.
    model: {norm: pre}
    scratch:
      {updates: 600, batch_tokens: 800, accumulate: 1, learning_rate: 1.5e-3, warmup: 100,
       schedule: linear, dropout: 0.1, clip_norm: 1, validate_every: 600}
    seeds: 1

encoder:
  sw:
    text: [mafand-sw, news-sw]
    sampling: {held_out_words: 5k, overlap: report}
    words: 900k
    models: [bert_16m, bert_124m]
    tasks:
      nerc: masakhaner2-sw
    seeds: 1
