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
    model: {encoder_layers: 2, decoder_layers: 1, width: 96, feed_forward: 256, heads: 4, norm: pre}
    pretraining: &training
      updates: 800
      batch_tokens: 800
      accumulate: 1
      learning_rate: 4e-3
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
