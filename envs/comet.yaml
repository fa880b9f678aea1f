# COMET needs transformers 4, so it cannot share lorelab's own environment.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - torch==2.13.0
      - unbabel-comet==2.2.7
      - setuptools<81  # COMET's torchmetrics imports pkg_resources
