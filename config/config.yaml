# The demo: real text out of Python wheels, and models small enough for ten minutes on 2 cores.
name: demo

translation:
  en-ga:
    data: software-en-ga
    pairs: {held_out: 300}
    text: {lowercase: true}
    vocabulary: {size: 1000, max_length: 48}
    corpora:
      zipf: {language: zipf, sentences: 100k}
    model: {encoder_layers: 2, decoder_layers: 1, width: 96, feed_forward: 256, heads: 4}
    pretraining: &training
      updates: 800
      batch_tokens: 800
      accumulate: 1
      learning_rate: 3e-3
      warmup: 100
      schedule: linear
      clip_norm: 1
      dropout: 0
      attention_dropout: 0
      activation_dropout: 0
    finetuning:
      <<: *training
      updates: 1200
      dropout: 0.1
      validate_every: 150
    decoding: {max_length: 100}
    seeds: 1

encoder:
  en:
    text: news-en
    sampling: {held_out_words: 10k}
    words: [50k, 500k]
    vocabulary: {size: 2000}
    models:
      - tiny: {layers: 1, width: 64, feed_forward: 128, heads: 2}
      - small: {layers: 2, width: 96, feed_forward: 192, heads: 3}
    pretraining:
      updates: 2000
      batch_size: 24
      length: 48
      learning_rate: 2e-3
      warmup: 50
      bias_correction: true
      dropout: 0
      mask_rate: 0.3
      maskings: null
      next_sentence: false
      positions: sinusoids
      short_first: [{length: 4, updates: 400}, {length: 8, updates: 400}, {length: 16, updates: 400}]
      validate_every: 200
    tasks:
      sa: {data: reviews-en, examples: {train: 5k}}
    finetuning: {learning_rate: 2e-3, epochs: 2, keep_weights: true}
    seeds: 1
