# The libraries that the Python tests meet. ./dev test makes this in .dev/peers on first need.
channels:
  - conda-forge
dependencies:
  # As in environment.yml, which the module is built for
  - python=3.12.15
  - pytest=9.1.1
  - numpy=2.5.4
  - scipy=1.18.1
  - pyarrow-core=25.0.0
  # What pyarrow needs for Parquet and for pandas
  - libparquet=25.0.0
  - libarrow-compute=25.0.0
  - pytorch=2.13.0=cpu_generic*
  - pandas=3.0.6
  - polars=1.44.2
  - safetensors=0.8.0
  - opt_einsum=3.4.0
  - mpmath=1.4.1
  - numexpr=2.14.2
  - scikit-learn=1.9.1
  - pip
  # conda-forge's jaxlib needs an older Abseil than its PyTorch does, and its ml_dtypes is old.
  - pip:
      - jax==0.12.2
      - jaxlib==0.12.2
      - ml_dtypes==0.7.0
