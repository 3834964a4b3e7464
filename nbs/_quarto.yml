project:
  type: website

website:
  title: kbnlp
  search: true
  sidebar:
    collapse-level: 1
    contents:
      - index.ipynb
      - section: Guides
        contents:
          - guides/word_vectors.ipynb
          - guides/sentences.ipynb
          - guides/entities.ipynb
          - guides/names.ipynb
          - guides/knowledge_base.ipynb
          - guides/glossing.ipynb
          - guides/lab.ipynb
          - guides/formats.ipynb
          - guides/contributing.ipynb
      - reports/index.md
      - section: Library
        contents: library/**/*.ipynb

format:
  html:
    theme: cosmo
    toc: true
    html-math-method: mathml
    code-overflow: scroll

execute:
  enabled: false
