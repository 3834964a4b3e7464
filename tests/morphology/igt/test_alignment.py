from hypothesis import given
from hypothesis import strategies as st

from kbnlp.morphology.igt.alignment import align


@given(st.text("abc", max_size=12), st.lists(st.text("abc()∅", max_size=4), min_size=1, max_size=5))
def test_alignment_uses_each_letter_once(word, forms):
    cut = align(word, forms)
    assert len(cut) == len(forms) and "".join(cut) == word
