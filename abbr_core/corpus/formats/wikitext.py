"""The prose of a wiki page: its paragraphs, without headings, lists, tables or references."""

import re
from collections.abc import Iterator

import mwparserfromhell
from mwparserfromhell.nodes import ExternalLink, HTMLEntity, Tag, Template, Text, Wikilink
from mwparserfromhell.wikicode import Wikicode

MAX_UNCLOSED = 100
"""The parser's time grows with the square of the number of brackets and tags left open."""

_INLINE_TAGS = frozenset(
    """a abbr b big blockquote cite del dfn em font i ins mark p q s small span strong sub sup u
    var""".split()  # noqa: SIM905
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_REFERENCE = re.compile(r"<ref\b[^<>]*/>|<ref\b[^<>]*>(?:[^<]++|<(?!/?ref\b))*+</ref\s*>", re.I)
_STYLE = re.compile(r"''+|__[A-Z]+__")
# `File:`, `Kategoria:` and `de:` links show no text in the paragraph, in any language.
_NAMESPACED = re.compile(r"\s*[^\W\d][\w -]{0,20}:(?:\S|.*\.\w{3,4}\s*$)")
_NOT_PROSE = re.compile(r"^[\s]*[*#:;|!={]|\[\[|\]\]|\{\{|\}\}|\{\||\|\}|\|\||</?\w[^<>]*>|://")
_LIST_MARK = "\n*"
_GAP = "\0"
"""Where a template or a formula stood, whose text only the wiki could give."""
_IDLE_GAP = re.compile(r"(?<![ (\0])\0+|^ *\0[ \0]*|(?<=[.!?]) \0[ \0]*$")
_GAPPED_ASIDE = re.compile(r" ?\((?=[^()\0]*+\0)[^()]*+\)")
_SENTENCE_BREAK = re.compile(r"(?<=[^\W\d_]{3}[.!?]) |(?<=[\d)\0\"”][.!?]) ")


def prose_of(wikitext: str) -> str:
    """A paragraph a line. Raises `ValueError` past the limit of unclosed markup."""
    source = _STYLE.sub("", _REFERENCE.sub("", _COMMENT.sub("", wikitext)))
    if _unclosed(source) > MAX_UNCLOSED:
        raise ValueError(f"over {MAX_UNCLOSED} unclosed templates, links or tags")
    text = "".join(_shown(mwparserfromhell.parse(source, skip_style_tags=True)))
    return "\n".join(filter(None, map(_paragraph, text.split("\n"))))


def _unclosed(source: str) -> int:
    brackets = 0
    for opener, closer in (("{{", "}}"), ("[", "]"), ("{|", "|}")):
        depth = 0
        for mark in re.findall(f"{re.escape(opener)}|{re.escape(closer)}", source):
            depth = depth + 1 if mark == opener else max(depth - 1, 0)
        brackets += depth
    tags = len(re.findall(r"<(?!(?:br|hr|li|t[dhr])\b[^<>]*+>)[a-zA-Z]", source))
    return brackets + max(tags - source.count("</") - source.count("/>"), 0)


def _paragraph(line: str) -> str:
    """Leaves out a line whose markup was malformed, and brackets and sentences with a gap."""
    line = _IDLE_GAP.sub("", " ".join(line.split()))
    if _NOT_PROSE.search(line):
        return ""
    if _GAP in line:
        sentences = _SENTENCE_BREAK.split(_GAPPED_ASIDE.sub("", line))
        line = " ".join(sentence for sentence in sentences if _GAP not in sentence)
    return line.strip()


def _shown(code: Wikicode) -> Iterator[str]:
    for node in code.nodes:
        if isinstance(node, Text):
            yield node.value
        elif isinstance(node, HTMLEntity):
            yield node.normalize().encode(errors="replace").decode()
        elif isinstance(node, Wikilink) and not _NAMESPACED.match(str(node.title)):
            yield from _shown(node.text or node.title)
        elif isinstance(node, ExternalLink) and node.title:
            yield from _shown(node.title)
        elif isinstance(node, Tag):
            name = str(node.tag).lower()
            if name in _INLINE_TAGS:
                yield from _shown(node.contents)
            elif name in ("li", "dt", "dd"):
                yield _LIST_MARK
            else:
                yield " " if name == "br" else _GAP
        elif isinstance(node, Template):
            yield _GAP
