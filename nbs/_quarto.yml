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
        contents:
          - library/checks.ipynb
          - auto: library/display
          - auto: library/io
          - auto: library/review
          - auto: library/corpus
          - auto: library/stats
          - auto: library/learning
          - auto: library/vectors
          - auto: library/sentences
          - auto: library/entities
          - auto: library/names
          - auto: library/knowledge
          - auto: library/morphology
          - auto: library/lab
          - auto: library/benchmarks
          - auto: library/cli

format:
  html:
    theme: [cosmo, site.scss]
    toc: true
    toc-location: left
    grid:
      body-width: 1000px
      margin-width: 0px
    html-math-method: mathml
    code-overflow: wrap

execute:
  enabled: false
