# Snakemake's linter wants an environment for each rule. A job runs in the Python that runs
# Snakemake, whose risloc planned it, so --use-conda has nothing to add.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - coreutils
