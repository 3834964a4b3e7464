import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdflib import SKOS, Graph

from kbnlp.entities import match_terms
from kbnlp.io import read_vocabulary
from kbnlp.io.concepts import id_of, uri_of
from kbnlp.io.vocabularies import join_cell, split_cell
from kbnlp.knowledge import KnowledgeBase
from kbnlp.names import EntityGraph

THESAURUS = """
@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix : <http://example.org/> .
:all a s:ConceptScheme; s:prefLabel "Farming"@en . :set a s:Collection; s:prefLabel "Set"@en .
:maize a s:Concept; s:prefLabel "maize"@en-GB, "Mais"@de; s:hiddenLabel "maiz"@en; s:broader :food;
    s:exactMatch <http://example.org/other/7>; s:related :hat; s:definition "A tall grass."@en .
:grass a s:Concept; xl:prefLabel [ xl:literalForm "grasses"@en ]; s:narrower :maize .
:food a s:Concept; s:prefLabel "food/feed"@en .
:hat a s:Concept; s:prefLabel "hat"@en, "Hut"@de .
:old a s:Concept; s:prefLabel "corn"@en; owl:deprecated true .
"""
OWL = """<?xml version="1.0"?>
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:owl="http://www.w3.org/2002/07/owl#"
 xmlns:rdfs="http://www.w3.org/2000/01/rdf-schema#" xmlns:o="http://www.geneontology.org/formats/oboInOwl#">
<owl:Ontology rdf:about="urn:x"><owl:imports rdf:resource="missing.owl"/></owl:Ontology>
<owl:Class rdf:about="http://purl.obolibrary.org/obo/X_2"><rdfs:label>rod</rdfs:label>
<o:hasExactSynonym>rod "cell"</o:hasExactSynonym><o:hasBroadSynonym>receptor</o:hasBroadSynonym>
<rdfs:subClassOf rdf:resource="http://purl.obolibrary.org/obo/X_1"/><rdfs:subClassOf><owl:Restriction/></rdfs:subClassOf>
</owl:Class></rdf:RDF>"""
OBO = r"""import: missing.obo
[Term]
id: X:2
name: rod
synonym: "rod \"cell\"" EXACT []
synonym: "receptor" BROAD []
is_a: X:1 ! neuron
[Term]
id: X:3
name: gone
is_obsolete: true

[Typedef]
id: part_of
name: part of
"""


@pytest.mark.parametrize(
    ("name", "syntax"), [("t.ttl", "ttl"), ("t.rdf", "xml"), ("t.NT", "nt"), ("t.jsonld", "json-ld"), ("t.owl", "ttl")]
)
def test_a_thesaurus_in_any_syntax(save, name, syntax):
    path = save(name, Graph().parse(data=THESAURUS).serialize(format=syntax))
    assert [each.name() for each in read_vocabulary(path)] == ["food/feed", "grasses", "hat", "maize"]
    found = match_terms({"T": path})("Farming maiz, corn and grass in a hut.").ents
    assert [each.id_ for each in found] == ["http://example.org/maize", "http://example.org/grass"]
    assert [each.text for each in match_terms({"T": path}, "blank:de")("Er hat einen Hut.").ents] == ["Hut"]


@pytest.mark.parametrize("known", [False, True])
def test_a_thesaurus_comes_back_whole(save, known):
    path, graph = save("t.ttl", THESAURUS), (EntityGraph if known else KnowledgeBase)(encoder=None)
    graph.import_from(path) if known else graph.add_terms(path).add_documents(["Maize is a grass, not a hut."])
    graph.export("out.ttl")
    assert read_vocabulary("out.ttl") == read_vocabulary(path) and len(graph) == 4
    assert len(list(Graph().parse("out.ttl").subject_objects(SKOS.broader))) == 2
    assert len(graph.mentions()) == (0 if known else 2)


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.owl", OWL), ("a.obo", OBO), ("a.csv", 'ID;Name;Synonyms;Is a\nX:2;rod;"rod ""cell""";X:1')],
)
def test_an_ontology(save, name, content):
    (rod,) = read_vocabulary(save(name, content))
    assert (rod.id, rod.names(), list(rod.parents)) == ("X:2", ["rod", 'rod "cell"'], ["X:1"])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonld", '{"@context": ["context.jsonld"], "@id": "urn:a"}', "fetches nothing"),
        ("a.ttl", "water\nfire", "is not Turtle"),
        ("a.rdf", "<?xml version='1.0'?><a", "is not RDF/XML"),
        ("a.obo", "[Term]\nname: rod", "no id"),
        ("a.ttl", "<urn:a> <urn:b> <urn:c> .", "no named concept"),
        ("a.csv", 'term,synonyms\nrod,"stick, pole"', "one synonym or several"),
    ],
)
def test_a_bad_vocabulary(save, name, content, message):
    with pytest.raises(ValueError, match=message):
        read_vocabulary(save(name, content))


@given(st.lists(st.text('ab:1/ ;|"%', min_size=1).map(lambda text: " ".join(text.split())).filter(bool)))
def test_cells_and_ids_round_trip(items):
    assert split_cell(join_cell(items)) == items == [id_of(uri_of(id)) for id in items]
