# One cell of Urbizu et al. at full size: mBERT on Basque NERC. The defaults are their protocol.
name: mbert-basque

encoder:
  eu:
    tasks:
      nerc: {data: basqueglue-nerc, examples: {overlap: report}}
    finetuning: {keep_weights: true}
    baselines: [mbert]
    seeds: 1
