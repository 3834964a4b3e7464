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
        contents: guides/*.ipynb
      - section: Library
        contents: library/**/*.ipynb
      - section: Reports
        contents: reports/**/*.ipynb

format:
  html:
    theme: cosmo
    toc: true
    html-math-method: mathml

execute:
  enabled: false
