# The oldest toolkit that ./dev release-check builds with.
channels:
  - conda-forge
dependencies:
  - cuda-version=12.0
  - cuda-nvcc-impl=12.0.76
