"""Refit the shipped weights in data/models/ from the public data sets."""

import argparse
from importlib import import_module

MODULES = {  # each has a `rebuild_weights`
    "abbreviations": "kbnlp.sentences.abbreviations",
    "summarizer": "kbnlp.sentences.default_weights",
    "recognizer": "kbnlp.entities.default_weights",
    "names": "kbnlp.names.matching.training",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", metavar="MODEL", help=f"any of {', '.join(MODULES)} (default: all)")
    models = parser.parse_args().models or list(MODULES)
    if unknown := [model for model in models if model not in MODULES]:
        parser.error(f"There is no model called {unknown[0]}. Choose from {', '.join(MODULES)}.")
    for model in models:
        print(f"Refitting: {model}", flush=True)
        import_module(MODULES[model]).rebuild_weights()


if __name__ == "__main__":
    main()
