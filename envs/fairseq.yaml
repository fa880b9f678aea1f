# fairseq does not import on Python 3.11. conda takes a CUDA build of torch if it finds a GPU
# driver; on a login node without one, set CONDA_OVERRIDE_CUDA to the compute nodes' CUDA version.
channels:
  - conda-forge
dependencies:
  - python=3.10
  - fairseq=0.12.3
  - pytorch=2.10
variables:
  TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD: "1"  # without it, fairseq's commands load no checkpoint
