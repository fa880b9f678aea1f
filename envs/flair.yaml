# Flair needs transformers 4, so it cannot share lorelab's own environment.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - torch==2.13.0
      - flair==0.15.1
