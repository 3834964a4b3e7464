import http.server
import json
import os
import threading
from pathlib import Path
from urllib.parse import parse_qsl, urlparse

import pytest

from kbnlp.corpus import Wikipedia, titles_to_terms, wikipedia

RECORDED = Path(os.environ.get("KBNLP_DATA", ".")).resolve().parent / "reference/mediawiki"


@pytest.fixture
def wiki(monkeypatch):
    """A client of a loopback server that gives the `replies` in turn, as (status, headers, body)."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            client.requests.append(dict(parse_qsl(urlparse(self.path).query), agent=self.headers["User-Agent"]))
            status, headers, body = client.replies.pop(0)
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        client = Wikipedia("me@example.org", api=f"http://127.0.0.1:{server.server_port}/api.php", cache="cache")
        client.replies, client.requests, client.waits = [], [], []
        monkeypatch.setattr(wikipedia.time, "sleep", client.waits.append)
        yield client
        server.shutdown()


def members(*titles, **more):
    listed = [{"ns": 14 if ":" in title else 0, "title": title} for title in titles]
    return 200, {}, {"query": {"categorymembers": listed}} | ({"continue": more} if more else {})


def test_a_tree_with_a_cycle_an_exclusion_and_a_continuation(wiki):
    wiki.replies = [
        members("One", "Category:B", cmcontinue="x"),
        members("Category:Skip"),
        members("Two", "One", "Category:A", "Category:C"),
        members("Three", "Category:Deep"),
    ]
    assert wiki.category_titles("category:a", depth=2, exclude=["skip"]) == ["One", "Two", "Three"]
    assert [(r["cmtitle"], r.get("cmcontinue")) for r in wiki.requests] == [
        ("Category:A", None),
        ("Category:A", "x"),
        ("Category:B", None),
        ("Category:C", None),
    ]
    assert all(r["maxlag"] == "5" and "me@example.org" in r["agent"] for r in wiki.requests)


def test_it_waits_as_it_is_told(wiki):
    lag = 200, {"Retry-After": "5"}, {"error": {"code": "maxlag"}}
    wiki.replies = [
        lag,
        (429, {"Retry-After": "7"}, ""),
        (503, {"Retry-After": "Mon, 01 Jan 2001 00:00:00 GMT"}, ""),
        members("One"),
    ]
    assert wiki.category_titles("A") == ["One"] and wiki.waits == [5, 7, 0]
    wiki.replies = [lag] * 6
    with pytest.raises(OSError, match="too busy"):
        wiki.category_titles("B")


def test_an_interrupted_fetch_resumes(wiki):
    def page(title):
        return 200, {}, {"query": {"pages": {"1": {"title": title, "extract": f"About {title}.\nMore."}}}}

    wiki.replies = [page("A"), (500, {}, ""), page("B")]
    with pytest.raises(OSError, match="500"):
        list(wiki.articles(["A", "B"]))
    assert [article.text for article in wiki.articles(["A", "B"])] == ["About A.\nMore.", "About B.\nMore."]
    assert [request["titles"] for request in wiki.requests] == ["A", "B", "B"]


def test_intros_come_twenty_at_a_time_under_the_titles_asked_for(wiki):
    steps = {"normalized": [{"from": "t0", "to": "T0"}], "redirects": [{"from": "T0", "to": "Tea"}]}
    wiki.replies = [
        (200, {}, {"query": steps | {"pages": {"1": {"title": "Tea", "extract": "A drink.\nHot."}}}}),
        (200, {}, {}),
    ]
    assert [(each.id, each.text) for each in wiki.articles([*(f"t{n}" for n in range(21)), "a|b"], intro=True)] == [
        ("t0", "A drink.")
    ]
    assert [request["titles"].count("|") for request in wiki.requests] == [19, 0]


@pytest.mark.skipif(not RECORDED.exists(), reason="the recorded replies are absent")
def test_recorded_replies(wiki):
    for name in "2026_categorymembers", "2026_extracts", "2026_missing_page_with_warnings", "2017_errors":
        wiki.replies.append((200, {}, json.loads((RECORDED / f"{name}.json").read_bytes())[0]["body"]))
    titles = wiki.category_titles("Physics", depth=0)
    assert "Physics" in titles and "Portal:Physics" not in titles
    (article,) = wiki.articles(["Python_(programming_language)", "NonExistentPage_WikiAPI_Test_12345"])
    assert article.text.startswith("Python is")
    with pytest.raises(OSError, match="Invalid coordinate"):
        wiki.category_titles("Other")


def test_a_contact_is_required():
    with pytest.raises(ValueError, match="contact"):
        Wikipedia("")


def test_a_list_is_no_term_however_its_title_is_spaced():
    assert titles_to_terms(["List of metals", "List_of_gases", "Mercury_(element)"]) == ["Mercury"]


def test_an_index_of_articles_is_no_term_but_other_indexes_are():
    assert titles_to_terms(["Index of refraction", "Index of optics articles"]) == ["Index of refraction"]


def extracts(steps=(), **pages):
    listed = {str(number): {"title": title, "extract": text} for number, (title, text) in enumerate(pages.items())}
    return 200, {}, {"query": {"pages": listed, "redirects": list(steps)}}


FORMULA = "\n  \n    \n      \n        x\n        +\n        1\n      \n    \n    {\\displaystyle x+{1}}\n  \n"


@pytest.mark.parametrize(
    ("extract", "intro"),
    [
        (f"The sum {FORMULA} follows {FORMULA}.\nMore.", "The sum x+1 follows x+1."),
        (f"It is\n{FORMULA}where x is whole.\nMore.", "It is x+1 where x is whole."),
        (f"It is\n{FORMULA}\nwhere x is whole.\nMore.", "It is x+1 where x is whole."),
        (f"It is {FORMULA}\nMore.", "It is x+1"),
        ("A value \n  \n    {\\displaystyle x}\n  \n is given.\nMore.", "A value x is given."),
    ],
)
def test_an_intro_goes_on_past_its_formulas(wiki, extract, intro):
    wiki.replies = [extracts(Sum=extract)]
    assert [article.text for article in wiki.articles("Sum", intro=True)] == [intro]


def test_a_wiki_has_its_own_prefixes_for_categories(wiki):
    names = {"namespaces": {"14": {"id": 14, "*": "Kategorie"}}, "namespacealiases": [{"id": 14, "*": "Kat"}]}
    wiki.replies = [
        (200, {}, {"query": names}),
        members("Linse", "Kategorie:Laser", "Kategorie:Film: Optik"),
        members(),
    ]
    assert wiki.category_titles("Kategorie:Optik", exclude=["kat:Laser"]) == ["Linse"]
    assert [request.get("cmtitle") for request in wiki.requests] == [None, "Category:Optik", "Category:Film: Optik"]


def test_a_redirect_to_a_section_does_not_repeat_its_article(wiki):
    wiki.replies = [extracts([{"from": "Teabag", "to": "Tea", "tofragment": "Packaging"}], Tea="A drink.")]
    assert [article.id for article in wiki.articles(["Teabag", "Tea"], intro=True)] == ["Tea"]


def test_gateway_errors_are_retried(wiki):
    wiki.replies = [(502, {}, ""), (504, {}, ""), members("One")]
    assert wiki.category_titles("A") == ["One"] and wiki.waits == [5, 10]


def test_a_wiki_without_extracts_says_so(wiki):
    wiki.replies = [(200, {}, {"query": {"pages": {"1": {"pageid": 1, "title": "Tea"}}}})]
    with pytest.raises(OSError, match="TextExtracts"):
        list(wiki.articles("Tea"))
