# Cargo, rustc, rustfmt and clippy. ./dev makes this in .dev/rust when Rust is first needed.
channels:
  - conda-forge
dependencies:
  - rust=1.95.0
