# A short run of config/irish-best.yaml's recipe, and fairseq with the same model and vocabulary.
name: time-to-loss

translation:
  lorelab: &shared
    data: loresmt-en-ga
    pairs: {overlap: report}
    text: {lowercase: true}
    vocabulary: {size: 8000, max_length: 160}
    corpora:
      spliced: {splice: 0.3, copies: 0.05, sentences: 20k}
    model: {encoder_layers: 3, decoder_layers: 1, width: 192, feed_forward: 512, heads: 4, norm: pre}
    pretraining: &training
      optimiser: muon
      updates: 300
      batch_tokens: 1000
      accumulate: 1
      learning_rate: 5e-3
      warmup: 30
      schedule: linear
      clip_norm: 1
      weight_decay: 0.1
      dropout: 0
      attention_dropout: 0
      activation_dropout: 0
      split: 0.03
    finetuning: {<<: *training, updates: 150, learning_rate: 3e-3, warmup: 15, validate_every: 150}
    seeds: 1
  fairseq:
    <<: *shared
    engine: fairseq
    corpora: {}
    pretraining: {}
    # Its usual schedule, under which any update is a fair place to stop.
    finetuning:
      <<: *training
      optimiser: adam
      schedule: inverse_sqrt
      updates: 1200
      learning_rate: 4e-3
      warmup: 150
      dropout: 0.1
      validate_every: 100
