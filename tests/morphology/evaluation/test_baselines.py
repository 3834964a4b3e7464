import pytest

from kbnlp.morphology import LetterCRF, MostFrequent, Seq2Seq
from kbnlp.morphology.evaluation import evaluate_glosser


def test_the_glosser_beats_the_baselines(split, glosser):
    rivals = [each.fit(split[0]) for each in (MostFrequent(), LetterCRF("full"))]
    ours, *theirs = (evaluate_glosser(each, *split)["right"].mean() for each in (glosser, *rivals))
    assert ours > 0.8 and ours > max(theirs) + 0.1 and min(theirs) > 0.4


def test_seq2seq_learns_its_training_words(split):
    pytest.importorskip("torch")
    some = split[0][:15]
    assert evaluate_glosser(Seq2Seq(epochs=60).fit(some), some, some)["right"].mean() > 0.7
