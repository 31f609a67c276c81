channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - inferelator==0.6.4
      - numba
