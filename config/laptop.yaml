# The papers' own Irish and Swahili data, with models small enough for 2 cores.
name: laptop

translation:
  en-ga:
    data: loresmt-en-ga
    # All 8,112 pairs, as in the paper. The report counts those that recur in the test set.
    pairs: {overlap: report}
    text: {lowercase: true}
    vocabulary: {size: 4000, max_length: 96}
    corpora:
      english: {text: news-en}
      english_shuf: {shuffle: english}
      random: {language: random, sentences: 200k}
      zipf: {language: zipf, sentences: 200k}
    model: {encoder_layers: 2, decoder_layers: 2, width: 128, feed_forward: 384, heads: 4, norm: pre}
    pretraining:
      <<: &training
        optimiser: muon
        batch_tokens: 1000
        accumulate: 1
        warmup: 100
        schedule: linear
        clip_norm: 1
        weight_decay: 0.1
        dropout: 0
        attention_dropout: 0
        activation_dropout: 0
      updates: 9000
      learning_rate: 2.5e-3
      short_first: [{length: 8, updates: 700}, {length: 16, updates: 700}, {length: 32, updates: 600}]
    finetuning:
      <<: *training
      updates: 1500
      dropout: 0.1
      validate_every: 250
      patience: null
    trials: {finetuning.learning_rate: [6e-3, 1.2e-2]}
    equal_compute: {}
    equal_compute_seeds: 1
    decoding: {max_length: 128}
    seeds: 3

encoder:
  sw:
    text: [mafand-sw, news-sw]
    sampling: {held_out_words: 20k}
    words: [150k, 380k, 960k]
    vocabulary: {size: 4000}
    models:
      - tiny: {layers: 2, width: 64, feed_forward: 256, heads: 2}
      - small: {layers: 2, width: 96, feed_forward: 384, heads: 3}
      - medium: {layers: 2, width: 128, feed_forward: 512, heads: 4}
    pretraining:
      updates: 4000
      batch_size: 36
      length: 64
      learning_rate: 2e-3
      warmup: 100
      bias_correction: true
      dropout: 0
      mask_rate: 0.3
      maskings: null
      next_sentence: false
      positions: sinusoids
      short_first: [{length: 4, updates: 400}, {length: 8, updates: 400}, {length: 16, updates: 400}]
      validate_every: 250
    tasks:
      nerc: {data: masakhaner1-sw, finetuning: {epochs: 4}}
      topic: {data: sib200-sw, finetuning: {epochs: 8}}
      sa: {data: swahbert-sentiment, examples: {train: 3k}}
      qnli: {data: qnli-sw, finetuning: {epochs: 2}}
    finetuning: {learning_rate: 1e-3, epochs: 3}
    baselines: [untrained]
    seeds: 1
