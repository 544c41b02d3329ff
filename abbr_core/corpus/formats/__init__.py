"""The formats that notes come in."""

from abbr_core.corpus.files import suffixes
from abbr_core.corpus.formats.protocol import Format
from abbr_core.corpus.options import Reading

_BY_SUFFIX = {
    ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet",
    ".parq": "parquet", ".pq": "parquet", ".csv": "csv", ".tsv": "tsv", ".tab": "tsv",
    ".txt": "text", ".xml": "mediawiki",
}  # fmt: skip


def format_named_by(uri: str) -> str | None:
    content, compression = suffixes(uri)
    if (content, compression) == (".txt", ".xz"):
        return "cc100"
    return _BY_SUFFIX.get(content.partition("-p")[0])  # Dumps come as `.xml-p1p41242`.


def load_format(name: str, reading: Reading) -> Format:
    """Imports on demand: each reader brings a library of its own."""
    if name == "jsonl":
        from abbr_core.corpus.formats.json_lines import JsonLines

        return JsonLines(reading)
    if name in ("csv", "tsv"):
        from abbr_core.corpus.formats.delimited import Delimited

        return Delimited(reading, "," if name == "csv" else "\t")
    if name == "parquet":
        from abbr_core.corpus.formats.parquet import Parquet

        return Parquet(reading)
    if name == "mediawiki":
        from abbr_core.corpus.formats.mediawiki import MediaWiki

        return MediaWiki(reading)
    from abbr_core.corpus.formats.plain import Lines, Paragraphs, WholeFile

    if name == "text":
        return WholeFile(reading)
    return Lines(reading) if name == "lines" else Paragraphs(reading)
