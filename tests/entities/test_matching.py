import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.entities import make_matcher, match_terms, tag_documents
from kbnlp.entities.pieces import Pieces


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        ("Comets|Nebulae", "A comet crossed the nebula.", "comet|nebula"),
        ("Windows|firewall", "A window on Windows.", "Windows"),
        ("SOIL EROSION|WATER|FORESTRY", "Water causes soil erosion.", "Water|soil erosion"),
        (
            "Be stars|The Who|dE",
            "They may be stars, the who and de facto. The Who, dE, Be stars",
            "The Who|dE|Be stars",
        ),
        (
            "In vitro fertilization|Back pain",
            "back pain after in vitro fertilization",
            "back pain|in vitro fertilization",
        ),
        ("vitamin A", "Give the vitamin a try, or vitamin A now", "vitamin A"),
        ("REST|CLOCK|WAS", "The clock was at rest. CLOCK binds REST.", "CLOCK|REST"),
        ("PSC", "PSCS is not PSCs", "PSCs"),
        ("alpha helix|TNFα", "α-helices, TNF-alpha and TNF α", "α-helices|TNF-alpha|TNF α"),
        ("fungus|alga|bacterium|leaf|axis", "fungi, algae, bacteria, leaves, axes", "fungi|algae|bacteria|leaves|axes"),
        ("plan|gen|learn|see", "planes and genes, learning what I saw", ""),
        ("islet of Langerhans", "the islets of Langerhans", "islets of Langerhans"),
        ("edema|color|hematopoiesis", "oedema, colours, haematopoiesis", "oedema|colours|haematopoiesis"),
        ("HSP70|Crohn's disease", "HSP-70 in Crohn disease", "HSP-70|Crohn disease"),
        ("Huntington disease|p53", "Huntington’s disease, see p 53", "Huntington’s disease"),
        ("CD8+ cell|CD8- cell", "CD8 cells, CD8- cells, CD8+ cells", "CD8- cells|CD8+ cells"),
        ("CD8 cell", "CD8- cells and CD8-cells", "CD8-cells"),
        ("F#|.NET|C", "Use F#/.NET here. Net gains in C++ too.", "F#|.NET"),
        ("NF-κB|µm|Ca2+|Sjögren syndrome", "NF-kappa B, 3 μm, Sjogren syndrome", "NF-kappa B|μm|Sjogren syndrome"),
        ("Co", "They co-operate on Co ions", "Co"),
        ("mass spectrometry", "Mass spectrometry (MS), MS, multiple sclerosis (MS), MS", "Mass spectrometry|MS|MS"),
        ("decision tree", "A DT (decision tree) is a DT", "DT|decision tree|DT"),
        ("python", "See https://example.org/python/docs", ""),
        ("绿茶", "我喜欢绿茶和咖啡", "绿茶"),
        ("natural killer cell", "Natural killer (NK) cells kill. NK cells act.", "Natural killer (NK) cells|NK cells"),
    ],
)
def test_terms_are_found_as_they_are_written(terms, text, expected):
    doc = match_terms({"T": terms.split("|")})(text)
    assert "|".join(each.text for each in doc.ents) == expected and doc.text == text


@pytest.mark.parametrize(
    ("base", "term", "text", "expected"),
    [
        ("de", "Europäische Union", "in der Europäischen Union", "Europäischen Union"),
        ("de", "Obama", "Obamas Rede", "Obamas"),
        ("fr", "été", "Ils sont là cet été", "été"),
        ("de", "Straße", "Die STRASSE", "STRASSE"),
        ("fr", "cheval de trait", "les chevaux de trait", "chevaux de trait"),
        ("ru", "нейронная сеть", "в нейронных сетях", "нейронных сетях"),
    ],
)
def test_inflection_in_other_languages(base, term, text, expected):
    assert [each.text for each in match_terms({"T": [term]}, f"blank:{base}")(text).ents] == [expected]


def test_an_abbreviation_means_what_its_document_says_to_the_end():
    nlp = match_terms({"T": {"1": ["pulmonary artery", "PA"], "2": ["phosphatidic acid"]}})
    filler = " Nothing here." * 2000
    openings = ["", "A pulmonary arterial (PA) line.", "Some phosphatidic acid (PA).", "Our physical activity (PA)."]
    records = tag_documents(nlp, [f"{opening}{filler} Then PA rose." for opening in openings])
    assert [[each["id"] for each in record["entities"] if each["start"] > 999] for record in records] == [
        ["1"],
        ["1"],
        ["2"],
        [],
    ]


@given(st.lists(st.text("abAB1β-+.'s é", min_size=1, max_size=9), min_size=1, max_size=5))
def test_every_term_matches_itself(texts):
    if texts := [text for text in texts if any(map(str.isalnum, text))]:
        matcher = make_matcher({"T": texts})
        assert all(matcher.find(Pieces(term.text)) for term in matcher.terms)
