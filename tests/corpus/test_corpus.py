import bz2
import gzip
import zipfile
from collections import Counter
from pathlib import Path

import docx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kbnlp.corpus import Document, encode_corpus, read_corpus, stop_words, tokenize
from kbnlp.corpus.encoded import BLOCK

TEXTS = ["Café au lait.", "Чай, 茶 and चाय"]
LINES = "\r\n\r\n".join(TEXTS).replace("é", "e\u0301").encode("utf-8-sig")
DUMP = f"""<?xml version="1.0"?>
<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<page><title>A</title><ns>0</ns><revision><text>old</text></revision>
<revision><text>'''Café''' au [[milk|lait]].{{{{stub}}}}</text></revision></page>
<page><title>B</title><ns>0</ns><redirect title="A"/><revision><text>#WEITERLEITUNG [[A]]</text></revision></page>
<page><title>Talk:A</title><ns>1</ns><revision><text>chat</text></revision></page>
<page><title>C</title><ns>0</ns><revision><text>{TEXTS[1]}</text></revision></page></mediawiki>"""


def texts(*args, **options):
    return [document.text for document in read_corpus(*args, **options)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", LINES),
        ("a [1].txt", LINES),
        ("a.txt.gz", gzip.compress(LINES)),
        ("a.BZ2", bz2.compress(LINES)),
        ("a.csv", f'Text\n{TEXTS[0]}\n"{TEXTS[1]}"'),
        ("a.csv", f'{TEXTS[0]}\n"{TEXTS[1]}"'),
        ("a.jsonl.gz", gzip.compress("\n".join(f'{{"n": 1, "text": "{text}"}}' for text in TEXTS).encode())),
        ("wiki_00", "".join(f'<doc id="1" title="A & B">\n{text}\n</doc>\n' for text in TEXTS)),
        ("dump.xml.bz2", bz2.compress(DUMP.encode())),
    ],
)
def test_every_format_gives_the_same_texts(save, name, content):
    assert texts(save(name, content)) == TEXTS


def test_folders_globs_and_archives_have_a_document_a_file(save):
    save("all/tea/b.txt", "two\nlines")
    save("all/coffee/a.txt", "one")
    save("all/.DS_Store", b"\0\1")
    with zipfile.ZipFile("all.zip", "w") as archive:
        for path in Path("all").rglob("*"):
            archive.write(path, path.relative_to("all"))
    expected = [Document("one", "coffee/a.txt", "coffee"), Document("two\nlines", "tea/b.txt", "tea")]
    for source in "all", "all/*/*.txt", "all.zip":
        assert list(read_corpus(source)) == expected
    assert list(read_corpus([Path("all/coffee/a.txt"), Path("all/tea/b.txt")])) == expected
    assert texts("all", unit="line") == ["one", "two", "lines"]
    assert texts("all/tea/b.txt", unit="file") == texts("all/tea") == ["two\nlines"]


def test_word_documents_with_tables():
    document = docx.Document()
    document.add_paragraph("Ca").add_run("fé").bold = True
    document.add_table(1, 1).cell(0, 0).text = "in a\tcell"
    document.save("a.docx")
    assert texts("a.docx") == ["Café\n\nin a cell"]


def test_a_generator_can_be_read_twice():
    corpus = read_corpus(text for text in TEXTS)
    assert texts(corpus) == texts(corpus) == TEXTS


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("a.csv", "title,body\na,b\n", {}, "`text` option: title, body"),
        ("a.csv", "title,body\na,b\n", {"text": "bdy"}, "Did you mean 'body'"),
        ("a.txt", "title,body\na,b\n", {"text": "body"}, "no columns"),
        ("a.txt", b"caf\xe9", {}, r"a\.txt is not UTF-8.*`encoding`"),
        ("a.doc", b"\xd0\xcf", {}, r"does not read \.doc"),
        ("a.docx", "plain", {}, "not the kind of file"),
        ("a.xml", DUMP[:-30], {}, "not well-formed"),
        ("a.xml", "<mediawiki>" + "<a>" * 300, {}, "deeper than the limit"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "c">]><mediawiki>&b;</mediawiki>', {}, "entities"),
        ("a.gz", gzip.compress(LINES)[:-9], {}, "cut short"),
    ],
)
def test_bad_corpora_name_the_cause(save, name, content, options, message):
    with pytest.raises(ValueError, match=message):
        texts(save(name, content), **options)


def test_a_missing_path_fails_at_once():
    with pytest.raises(FileNotFoundError, match=r"nowhere\.txt"):
        read_corpus("nowhere.txt")


def test_public_corpora(public):
    studies = list(read_corpus(public("ref2014")))
    assert len(studies) == len({study.id for study in studies}) == 1983
    tweets = list(read_corpus(public("tweets")))
    assert {tweet.category for tweet in tweets} == {"positive", "negative", "neutral"}
    assert not any("\\u2019" in tweet.text or "\n" in tweet.text for tweet in tweets)


@pytest.mark.parametrize(
    "word", ["हिन्दी", "தமிழ்", "مُحَمَّد", "שָׁלוֹם", "한국어", "лагьана", "k'iche", "می\u200cروم", "ภาษา"]
)
def test_words_stay_whole_in_any_script(word):
    assert tokenize(f"({word}).") == [word]


@given(st.text("aB1 '_.,-\n"))
def test_the_ascii_shortcut_changes_nothing(text):
    assert tokenize(text + " é") == [*tokenize(text), "é"]


@given(st.lists(st.text("abΣ1 .'’-\n我们"), min_size=1).map(lambda texts: [*texts, "z"]))
def test_encoding_keeps_every_token_in_its_document(documents):
    encoded = encode_corpus(documents, min_count=1)
    assert dict(encoded.pieces()) == {n: tokenize(text) for n, text in enumerate(documents) if tokenize(text)}
    assert dict(zip(encoded.words, encoded.counts, strict=True)) == Counter(tokenize(" ".join(documents)))


@pytest.mark.parametrize("phrases", [1, 2])
def test_long_documents_lose_no_word(phrases):
    words = [f"w{number % 1000}x{number % 7}" for number in range(12 * BLOCK)][::-1]
    encoded = encode_corpus(["", " ".join(words), "end"], min_count=1, phrases=phrases)
    assert "_".join(word for document, piece in encoded.pieces() if document == 1 for word in piece) == "_".join(words)
    assert encoded.document_count == 3


def test_phrases_and_stop_words():
    filler = [f"the w{n} of v{n}" for n in range(2000)]
    corpus = [*filler, *(f"a{n} new york times b{n}" for n in range(20))]
    assert encode_corpus(corpus, stop_words="en", phrases=2).words == ["new_york", "times"]
    assert encode_corpus(corpus, stop_words=["The", "of"], phrases=3).words == ["new_york_times"]


@pytest.mark.parametrize(
    ("corpus", "options", "cause"),
    [(["a b a"], {}, "min_count=5"), (["the of"], {"stop_words": "en"}, "stop_words"), (["?!"], {}, "has no words")],
)
def test_an_empty_vocabulary_names_its_cause(corpus, options, cause):
    with pytest.raises(ValueError, match=cause):
        encode_corpus(corpus, **options)


def test_a_comment_in_a_file_of_stop_words_is_no_stop_word(save):
    assert stop_words(save("stop.txt", "# Common words\nthe of\nand\n")) == {"the", "of", "and"}
