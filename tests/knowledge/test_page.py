import os
import shutil
from pathlib import Path

import pytest
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from kbnlp.corpus import Document
from kbnlp.knowledge import KnowledgeBase

TERMS = "term,id,parent,synonyms\ncell,X:1,,\nneuron,X:2,X:1,nerve cell\nrod,X:3,X:2,\nanion,X:4,,\negg <b>,X:5,X:1,"


@pytest.fixture(scope="module")
def browser():
    programs, options = Path(shutil.which("geckodriver")).parent, webdriver.FirefoxOptions()
    options.binary_location = str(programs / "FirefoxApp" / "firefox")  # where conda-forge puts it
    options.add_argument("-headless")
    environment = os.environ | {"LD_LIBRARY_PATH": str(programs.parent / "lib")}
    service = webdriver.FirefoxService(str(programs / "geckodriver"), env=environment)
    with webdriver.Firefox(options, service) as browser:
        yield browser


@pytest.fixture
def page(browser, save):
    def tag(nlp, documents):
        return [{"entities": [{"text": "giant neuron", "label": "CELL", "score": 0.9}]}]

    text = "A rod is a neuron of the eye. The giant neuron <img src=x> holds an anion."
    kb = KnowledgeBase(encoder=None).add_terms(save("t.csv", TERMS), "CELL")
    kb.add_documents([Document(text, "eye.txt")], tag=tag).export("kb.html")
    browser.get(Path("kb.html").absolute().as_uri())
    return browser


def shown(page, selector):
    return [each.text for each in page.find_elements("css selector", selector) if each.is_displayed()]


def wait_for(page, selector, texts):
    WebDriverWait(page, 10).until(lambda _: shown(page, selector) == texts)


def search(page, text):
    box = page.find_element("id", "search")
    box.clear()
    box.send_keys(text)
    return shown(page, ".result a")


def test_search_covers_names_aliases_and_ids_and_back_works(page):
    assert [search(page, text) for text in ("x:3", "ion", "NERVE")] == [["rod"], ["anion"], ["neuron"]]
    page.find_element("css selector", ".result a").click()
    wait_for(page, "h2", ["neuron"])
    page.back()
    wait_for(page, ".result a", ["neuron"])
    assert page.find_element("id", "search").get_property("value") == "NERVE"


def test_an_entity_has_its_own_link_its_place_and_its_quotes(page):
    page.get(f"{page.current_url}#X:3")
    page.refresh()
    assert shown(page, "blockquote") == ["A rod is a neuron of the eye. — eye.txt"]
    assert shown(page, "nav a") == ["CELL", "anion", "cell", "neuron", "giant neuron", "rod"]
    assert shown(page, ".rest > summary") == ["1 with no mention"] and shown(page, "nav .new") == ["new, 0.45"]


def test_text_is_shown_as_text(page):
    assert search(page, "egg") == ["egg <b>"]
    page.get(page.current_url.split("#")[0] + "#X:4")
    wait_for(page, "h2", ["anion"])
    assert "<img src=x>" in shown(page, "blockquote")[0] and not page.find_elements("tag name", "img")
