# conda env create -f environment.yml, in a clone. Snakemake isn't on conda-forge, so pip brings it.
name: risloc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip:
      - --requirement requirements.txt
      - --editable .
