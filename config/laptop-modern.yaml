# A modern encoder with the text, the vocabulary and the compute of laptop.yaml's medium BERT.
#   snakemake encoder -c2 --configfile config/laptop-modern.yaml
name: laptop-modern

encoder:
  sw:
    text: [mafand-sw, news-sw]
    sampling: {held_out_words: 20k}
    words: 960k
    vocabulary: {size: 4000}
    models:
      - modern: {architecture: modern, layers: 3, width: 128, feed_forward: 192, heads: 4}
    pretraining:
      optimiser: muon
      updates: 4000
      batch_size: 36
      length: 64
      learning_rate: 5e-3
      warmup: 100
      weight_decay: 0.1
      bias_correction: true
      dropout: 0
      mask_rate: 0.3
      last_mask_rate: 0.15
      maskings: null
      next_sentence: false
      validate_every: 400
    tasks:
      nerc: {data: masakhaner1-sw, finetuning: {epochs: 9}}
      topic: {data: sib200-sw, finetuning: {epochs: 10}}
      sa: {data: swahbert-sentiment, examples: {train: 3k}}
      qnli: {data: qnli-sw, finetuning: {epochs: 2}}
    finetuning: {learning_rate: 1e-3, epochs: 3, keep_weights: true}
    word_vectors: true
    seeds: 1
