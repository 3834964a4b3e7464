import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.names import EntityGraph
from kbnlp.names.matching.forms import form_of
from kbnlp.names.matching.kinds import guess_kind
from kbnlp.names.matching.pairs import FEATURES, Column
from kbnlp.names.matching.retrieval import NameIndex
from kbnlp.names.matching.scoring import Scorer, default_network
from kbnlp.names.matching.siblings import generated_set
from kbnlp.names.matching.training import among_themselves, fit_matcher, generated_examples

SIBLINGS = [
    ("Mr Ansel Pardew", "Mrs Ansel Pardew"),
    ("Ansel Pardew", "Ansel Pardew Jr."),
    ("Ansel Pardew II", "Ansel Pardew III"),
    ("Henry II, Count of Louvain", "Henry II, Count of Nassau"),
    ("Thomas, James", "James, Thomas"),
    ("Martin, P.", "Martins, P."),
    ("Journal of Hepatology", "Journal of Hematology"),
    ("Ansel J. Pardew", "Ansel K. Pardew"),
    ("Corvazine 20 mg", "Corvazine 20 mcg"),
    ("Corvazine 20 mg", "Corvazine 2.0 mg"),
    ("Pellam North Primary School", "Pellam South Primary School"),
    ("Leeds Beckett University", "University of Leeds"),
    ("Brindle Review B", "Brindle Review E"),
    ("Torvik XR-200 Printer", "Torvik XR-210 Printer"),
    ("Brindle Import Ltd", "Brindle Export Ltd"),
    ("Brindle Freight GmbH", "Brindle Freight plc"),
    ("Северный речной банк", "Южный речной банк"),
    ("南京理工大学", "北京理工大学"),
]
SPELLINGS = [
    ("Brindle Freight Services Limited", "BRINDLE FRIEGHT SERVICES LTD"),
    ("Brindle Building Management", "Brindle Bldg Mgmt"),
    ("Journal of Estuarine Chemistry", "J. Estuar. Chem."),
    ("Ansel Pardew", "Pardew, Ansel"),
    ("Brindle Sp. z o.o.", "Brindle"),
    ("Müller & Söhne GmbH", "Mueller und Soehne GmbH"),
    ("Vladimir Sorokin", "Владимир Сорокин"),
    ("Société Brindle", "SociÃ©tÃ© Brindle"),
]


def outcomes(first, second, encoder=None):
    """Whether the two are joined when the first is listed, and when there is no list."""
    listed, unlisted = EntityGraph(encoder=encoder), EntityGraph(encoder=encoder)
    listed.add([first])
    found = unlisted.normalize([first, second])
    return listed.normalize([second])["status"][0] == "alias", "alias" in set(found["status"])


@pytest.mark.parametrize("encoder", ["minilm", None])
@pytest.mark.parametrize("pair", SIBLINGS)
def test_siblings_stay_apart(pair, encoder):
    assert outcomes(*pair, encoder) == outcomes(*pair[::-1], encoder) == (False, False)


@pytest.mark.parametrize("pair", SPELLINGS)
def test_typos_and_abbreviations_join(pair):
    assert outcomes(*pair) == (True, True)


@pytest.mark.parametrize("kind", ["person", "organization", "title", "product", "affiliation"])
def test_a_column_tells_its_kind(kind):
    assert guess_kind(generated_set(kind, 200).entities) == kind


def test_an_unknown_kind_is_refused():
    with pytest.raises(ValueError, match="organization"):
        EntityGraph(encoder=None, kind="firm")


@given(st.lists(st.text(min_size=1, max_size=60).filter(str.strip), min_size=2, max_size=2))
def test_any_two_names_have_a_score_and_a_name_equals_itself(names):
    forms = [form_of(" ".join(name.split())) for name in names]
    pairs = Column(forms, "other", [NameIndex.of(forms)]).pairs(np.array([0, 0]), np.array([0, 1]))
    assert pairs.equal[0] and not pairs.conflicts[0] and np.isfinite(Scorer(default_network()).log_odds(pairs)).all()


def test_fitting_on_a_sliver_learns():
    network = fit_matcher([generated_examples(None, scale=30)], hidden=16, epochs=20)
    unseen = among_themselves(generated_set("person", 100, seed=99).ids(), "person")
    assert unseen.features.shape[1] == len(FEATURES)
    accuracy = ((network.log_odds(unseen.features) > 0) == unseen.right).mean()
    assert accuracy > max(unseen.right.mean(), 1 - unseen.right.mean()) + 0.05
