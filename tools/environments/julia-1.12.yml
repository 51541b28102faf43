# ./dev makes this in .dev/julia-1.12 when it is first needed.
channels:
  - conda-forge
dependencies:
  - julia=1.12.5
