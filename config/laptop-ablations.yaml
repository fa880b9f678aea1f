# Which components carry the gain, and how does it change with the number of pairs?
# This file goes on top of laptop.yaml, whose finished runs it uses:
#   snakemake translation -c2 --configfile config/laptop.yaml config/laptop-ablations.yaml
name: laptop

translation:
  en-ga:
    data: loresmt-en-ga
    ablations: {corpora: [zipf], transfer: [emb, enc+xattn+dec], seeds: 1}
    data_curve: {shares: [0.25, 0.5], corpora: [zipf]}
