name: kbnlp
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12.15
  - pip=26.2.1
  # The library
  - anyascii=0.3.3
  - defusedxml=0.7.1
  - gensim=4.4.0
  - huggingface_hub=1.32.0
  - matplotlib-base=3.11.2
  - networkx=3.7
  - numba=0.68.0
  - numpy=2.5.4
  - pandas=3.0.6
  - pingouin=0.7.0
  - python-crfsuite=0.9.12
  - pooch=1.9.0
  - rapidfuzz=3.14.6
  - rdflib=7.6.0
  - regex=2026.9.29
  - scikit-learn=1.9.1
  - scipy=1.18.1
  - spacy=3.8.16
  - spacy-model-en_core_web_sm=3.8.0
  - requests=2.34.2
  - threadpoolctl=3.7.0
  - tokenizers=0.23.3
  - tqdm=4.70.1
  - xlsxwriter=3.2.9
  # The lab
  - distributed=2026.8.0
  - ipykernel=7.4.0
  - jupyterlab=4.6.4
  - nbclient=0.11.0
  - nbconvert-core=7.17.2
  - papermill=2.7.0
  - psutil=7.2.2
  # Development
  - editables=0.6
  - hatchling=1.32.4
  - hypothesis=6.170.1
  - jupytext=1.19.1
  - mypy=1.20.0
  - openpyxl=3.1.5
  - pytest=9.1.1
  - python-docx=1.2.0
  - quarto=1.9.38
  - ruff=0.16.9
  - pip:
      # nbdev 3 ignores settings.ini, and 2.4.14 imports only with these three versions.
      - nbdev==2.4.14
      - execnb==0.1.18
      - fastcore==1.14.5
      - ghapi==1.1.1
      - import-linter==2.18
      - mammoth==1.13.1
      - markdown-it-py==4.2.0
      - mdit-py-plugins==0.6.1
      - onnxruntime==1.32.0
      - pypdfium2==5.16.1
      - python-calamine==0.12.0
      - rouge-score==0.1.2
      - selectolax==1.0.2
      - wordfreq==3.1.1
      - -e .
