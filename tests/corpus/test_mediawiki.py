import bz2
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from abbr_core.corpus.formats.mediawiki import MediaWiki
from abbr_core.corpus.formats.wikitext import prose_of
from abbr_core.corpus.options import Reading
from abbr_core.errors import UnabbrError

HEAD = b'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">\n<siteinfo></siteinfo>\n'
TAIL = b"</mediawiki>\n"


def page(number, text, namespace=0, extra=""):
    return (
        f"  <page>\n<title>T</title><ns>{namespace}</ns><id>{number}</id>{extra}"
        f"<revision><id>9</id><text>{escape(text)}</text></revision>\n</page>\n"
    ).encode()


PAGES = [page(n, f"'''Żółw''' numer {n}. " + "Pływa. " * 30) for n in range(1, 61)]


def multistream(pages, tail=TAIL):
    streams = [b"".join(pages[at : at + 5]) for at in range(0, len(pages), 5)]
    return b"".join(map(bz2.compress, filter(None, [HEAD, *streams, tail])))


def cut_anywhere(data):
    return b"".join(bz2.compress(data[at : at + 999]) for at in range(0, len(data), 999))


WHOLE = b"".join([HEAD, *PAGES, TAIL])
DUMPS = {
    "a.xml": WHOLE,
    "a.xml.bz2": bz2.compress(WHOLE),
    "a-multistream1.xml-p1p60.bz2": multistream(PAGES),
    "parallel.xml.bz2": cut_anywhere(WHOLE),
}


@pytest.mark.parametrize("split_bytes", [None, 2000])
@pytest.mark.parametrize("name", DUMPS)
def test_every_kind_of_dump_gives_the_same_articles(out, tmp_path, name, split_bytes):
    (tmp_path / name).write_bytes(DUMPS[name])
    out.run(tmp_path / name, split_bytes=split_bytes)
    expected = {str(n): f"Żółw numer {n}." + " Pływa." * 30 for n in range(1, 61)}
    assert sorted(out.rows("id", "text")) == sorted(expected.items())


def test_a_multistream_dump_is_split_without_being_staged(tmp_path):
    (path := tmp_path / "a.xml.bz2").write_bytes(multistream(PAGES))
    pieces = list(MediaWiki(Reading()).cut(str(path), 2000, stage=None))
    assert len(pieces) > 3
    assert [piece.start for piece in pieces[1:]] == [piece.end for piece in pieces[:-1]]


def test_only_articles_are_notes_and_a_bad_page_fails_alone(out, tmp_path):
    others = [
        page(70, "Talk.", namespace=1),
        page(71, "#PATRZ [[Żółw]]", extra='<redirect title="Żółw" />'),
        page(72, "x", extra="&bomb;"),
        page(73, "{{a|" * 5000),
        page(74, "x", extra="<a>" * 20_000 + "</a>" * 20_000),
    ]
    (path := tmp_path / "a.xml").write_bytes(b"".join([HEAD, *others, *PAGES, TAIL]))
    out.run(path)
    assert len(out.rows("id")) == 60
    assert [position for position, _, _ in out.rejects()] == [72, 73, 74]


@pytest.mark.parametrize("split_bytes", [None, 2000])
@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.xml", WHOLE[:-100], "cut short"),
        ("a.xml", WHOLE[: -len(TAIL)], "cut short"),
        ("a.xml.bz2", multistream(PAGES, tail=b""), "cut short"),
        ("a.xml.bz2", multistream(PAGES)[:-200], "truncated"),
        ("a.xml", b"<notes><note>x</note></notes>", "not a MediaWiki dump"),
    ],
    ids=range(5),
)
def test_a_damaged_dump_fails_the_job(out, tmp_path, name, data, message, split_bytes):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(UnabbrError, match=message):
        out.run(tmp_path / name, split_bytes=split_bytes)
    assert not out.succeeded


def test_only_prose_is_left():
    wikitext = """{{Infobox|nazwa=Wisła|{{flaga|PL}}}}
'''Wisła''' ({{lang|la|Vistula}}) to [[rzeka]] w [[Polska|Polsce]]<ref name="a">{{cytuj|x}}</ref>.
[[Plik:Wisła.jpg|mały|Most w [[Toruń|Toruniu]]]]
== Bieg ==
Płynie&nbsp;na północ{{r|b}}. Ma {{convert|1047|km}} długości. Zob. [https://example.org mapę].
{| class="wikitable"
| Kraków || 200
|}
* Kowalski, ''Rzeki'', 1990.<!-- ukryte -->
[[Kategoria:Rzeki]]"""
    assert prose_of(wikitext) == "Wisła to rzeka w Polsce.\nPłynie na północ. Zob. mapę."


MARKUP = ["{{", "}}", "[[", "]]", "|", "{|", "|}", "<ref>", "</ref>", "''", "\n", " ", "a", "&#0;"]


@given(st.lists(st.sampled_from([*MARKUP, "&#xd800;", "<b>", "<!--", "("]), max_size=25))
def test_no_markup_survives_however_it_is_broken(pieces):
    prose = prose_of("".join(pieces))
    assert not any(mark in prose for mark in ("{{", "}}", "[[", "]]", "{|", "<ref", "\0"))
    assert prose.encode().decode() == prose
