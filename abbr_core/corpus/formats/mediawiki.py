"""MediaWiki XML dumps: a note for each article, whose id and position are the page's id."""

import bz2
import re
from collections.abc import Iterator
from itertools import chain
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa

from abbr_core.arrays import Ints
from abbr_core.corpus.files import locate, open_bytes, shown, suffixes
from abbr_core.corpus.formats.protocol import BATCH_BYTES, Piece, Records, Reject, Stage
from abbr_core.corpus.formats.streams import Block, TextFormat
from abbr_core.corpus.formats.wikitext import prose_of
from abbr_core.errors import UnabbrError

MAX_PAGE_BYTES = 16 << 20
MAX_PAGE_ELEMENTS = 10_000

_PAGE_END = b"</page>"
_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")
_SCAN_BYTES = 1 << 18
_COMPRESSION = 5
_ID = re.compile(rb"<id>(\d{1,18})</id>")
_LAST_PIECE = "last"


class MediaWiki(TextFormat):
    def begin(self, uri: str, chunks: Iterator[bytes]) -> tuple[Iterator[bytes], int, str]:
        head = next(chunks, b"")
        if not re.search(rb"<(mediawiki|page)[\s>]|</mediawiki>", head[:4096]):
            raise UnabbrError(f"{shown(uri)}: not a MediaWiki dump. Check --format.")
        return chain([head], chunks), 1, ""

    def bounds(self, data: bytes, context: str) -> Ints:
        return np.array([0, *(found.end() for found in re.finditer(_PAGE_END, data))])

    def cut(self, uri: str, size: int, stage: Stage) -> Iterator[Piece]:
        if not _is_multistream(uri):
            yield from super().cut(uri, size, stage)
            return
        fs, path = locate(uri)
        start, length = 0, fs.size(path)
        while start < length:
            end = _next_stream(uri, start + max(size // _COMPRESSION, 1), length)
            yield Piece(uri, start, end, context=_LAST_PIECE if end == length else "")
            start = end

    def _blocks(self, piece: Piece, size: int = BATCH_BYTES) -> Iterator[Block]:
        rest = b""
        for block in super()._blocks(piece, size):
            rest = block.data.rpartition(_PAGE_END)[2]
            yield block
        ends_file = not piece.staged and (piece.end is None or piece.context == _LAST_PIECE)
        if b"<page>" in rest or (ends_file and not rest.rstrip().endswith(b"</mediawiki>")):
            raise UnabbrError(f"{shown(piece.uri)}: the dump is cut short. Download it again.")

    def parse(self, block: Block) -> Records:
        ids, texts, rejects = [], [], []
        for preceded in block.data.split(_PAGE_END)[:-1]:
            page = preceded[max(preceded.find(b"<page>"), 0) :] + _PAGE_END
            page_id = int(found[1]) if (found := _ID.search(page)) else 0
            try:
                if text := _article(page):
                    ids.append(page_id)
                    texts.append(text)
            except ValueError as error:
                rejects.append(Reject(page_id, str(error), page))
        names = pa.array(map(str, ids), pa.string())
        return Records(np.array(ids, np.int64), pa.array(texts, pa.string()), names, {}, rejects)


def _article(page: bytes) -> str:
    """The prose of the latest revision; nothing for a redirect or a page of another namespace."""
    if len(page) > MAX_PAGE_BYTES:
        raise ValueError(f"a page of over {MAX_PAGE_BYTES >> 20} MB")
    if page.count(b"<") > 2 * MAX_PAGE_ELEMENTS:
        raise ValueError(f"a page of over {MAX_PAGE_ELEMENTS:,} XML elements")
    if not page.startswith(b"<page>") or not _ID.search(page):
        raise ValueError("not a page with an id")
    try:
        # A page is parsed by itself, so it cannot declare or use any entities of its own.
        element = ElementTree.fromstring(page)
    except ElementTree.ParseError:
        raise ValueError("malformed XML") from None
    if element.findtext("ns", "0").strip() != "0" or element.find("redirect") is not None:
        return ""
    return prose_of(element.findtext("revision[last()]/text") or "")


def _is_multistream(uri: str) -> bool:
    """Whether it is many bz2 streams of whole pages. Parallel compressors cut anywhere."""
    if suffixes(uri)[1] != ".bz2":
        return False
    first = bz2.BZ2Decompressor()
    with open_bytes(uri, decompress=False) as stream:
        text = first.decompress(stream.read(4 * _SCAN_BYTES), MAX_PAGE_BYTES)
    return first.eof and text.rstrip().endswith((b"</siteinfo>", _PAGE_END))


def _next_stream(uri: str, offset: int, length: int) -> int:
    for start in range(offset, length, _SCAN_BYTES):
        with open_bytes(uri, start, start + _SCAN_BYTES + 9, decompress=False) as stream:
            if found := _STREAM_START.search(stream.read()):
                return start + found.start()
    return length
