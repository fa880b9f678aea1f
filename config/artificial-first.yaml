# Does a BERT gain from starting on an artificial language? This file goes on top of laptop.yaml:
#   snakemake encoder -c2 --configfile config/laptop.yaml config/artificial-first.yaml
name: artificial-first

encoder:
  sw:
    words: [60k, 960k]
    models: [medium: {layers: 2, width: 128, feed_forward: 512, heads: 4}]
    pretraining: {updates: 3000}
    artificial_first:
      nested: {language: nesting, updates: 600}
    baselines: []
    seeds: 3
