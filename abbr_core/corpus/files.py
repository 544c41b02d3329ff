"""Opens local and remote files, compressed or not, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator, Sequence
from compression import zstd
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from os import PathLike, fspath
from typing import IO, Any, BinaryIO, cast

import fsspec
import webencodings

from abbr_core.errors import UnabbrError

Location = str | PathLike[str]
PARALLEL_REQUESTS = 16

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open, ".gzip": gzip.open, ".bz2": bz2.open, ".xz": lzma.open,
    ".zst": zstd.open, ".zstd": zstd.open,
}  # fmt: skip
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


def locate(location: Location) -> tuple[fsspec.AbstractFileSystem, str]:
    """The file system and the path in it. Listings are never cached: other workers write too."""
    url = fspath(location)
    protocol, _ = fsspec.core.split_protocol(url)
    try:
        fs = fsspec.filesystem(protocol or "file", use_listings_cache=False)
    except (ImportError, ValueError) as error:
        raise UnabbrError(f"{url}: {error}") from error
    return fs, fs._strip_protocol(url)


def canonical(fs: fsspec.AbstractFileSystem, path: str) -> str:
    """One spelling for a file, however it was named: `file:///...`, `gs://...`."""
    protocols = [fs.protocol] if isinstance(fs.protocol, str) else fs.protocol
    return path if "://" in path else f"{protocols[0]}://{path}"


def is_local(location: Location) -> bool:
    return fsspec.core.split_protocol(fspath(location))[0] in (None, "file", "local")


def shown(location: Location) -> str:
    """The name of a file in messages."""
    return fspath(location).removeprefix("file://")


def suffixes(location: Location) -> tuple[str, str]:
    """The suffixes for content and for compression, in lower case: `(".csv", ".gz")`."""
    _, dot, ending = fspath(location).rpartition("/")[2].partition(".")
    return _last_suffixes(dot + ending)


def is_compressed(uri: str) -> bool:
    return uri[uri.rfind(".") :].lower() in _DECOMPRESSORS


@lru_cache
def _last_suffixes(ending: str) -> tuple[str, str]:
    *_, before, last = "", "", *ending.lower().split(".")[1:]
    before, last = before and f".{before}", last and f".{last}"
    return (before, last) if last in _DECOMPRESSORS else (last, "")


def is_storage_error(error: Exception) -> bool:
    library = type(error).__module__.partition(".")[0]
    return isinstance(error, OSError) or library in ("gcsfs", "google", "aiohttp", "requests")


@contextmanager
def open_bytes(
    location: Location, start: int = 0, end: int | None = None, *, decompress: bool = True
) -> Iterator[BinaryIO]:
    """A file, or a range of its stored bytes. Damage met while reading is an `UnabbrError`."""
    fs, path = locate(location)
    try:
        with ExitStack() as stack:
            if end is None:
                stream = stack.enter_context(fs.open(path, "rb"))
                if start:
                    stream.seek(start)
            else:
                stream = io.BytesIO(fs.cat_file(path, start, end))
            if decompress and (compression := suffixes(location)[1]):
                if compression.startswith(".gz") and not fs.size(path):
                    raise EOFError  # gzip alone takes an empty file for a whole one.
                stream = stack.enter_context(_DECOMPRESSORS[compression](stream))
            yield cast(BinaryIO, stream)
    except FileNotFoundError as error:
        raise UnabbrError(f"{shown(location)}: no such file. Check the path.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise UnabbrError(
            f"{shown(location)}: cannot be read: {error.strerror or error}."
        ) from error
    except Exception as error:
        if not isinstance(error, _DAMAGE) and not is_storage_error(error):
            raise
        raise UnabbrError(
            f"{shown(location)}: truncated or unreadable ({type(error).__name__}). "
            "Copy or export the file again."
        ) from error


def read_ahead[T, R](read: Callable[[T], R], items: Sequence[T], *, remote: bool) -> Iterator[R]:
    """`map`, with several requests under way at once where they wait for a network."""
    if not remote:
        yield from map(read, items)
        return
    with ThreadPoolExecutor(PARALLEL_REQUESTS) as pool:
        for at in range(0, len(items), PARALLEL_REQUESTS):
            yield from pool.map(read, items[at : at + PARALLEL_REQUESTS])


def encoding_of(head: bytes, declared: str | None, location: Location) -> codecs.CodecInfo:
    """The codec that a byte-order mark names, or else the declared one, or else UTF-8."""
    codec = _codec_of(head[:3], declared)
    if not codec.name.startswith(("utf-16", "utf-32")) and head.count(0) > max(1, len(head) // 4):
        raise UnabbrError(
            f"{shown(location)}: binary, or UTF-16 with no byte-order mark. "
            "If it is text, pass --encoding utf-16-le."
        )
    if not codec.name.startswith("utf") and not head.isascii() and _is_utf8(head):
        raise UnabbrError(
            f"{shown(location)}: is UTF-8, which --encoding {declared} would garble. "
            "Read this file without --encoding."
        )
    return codec


@lru_cache(maxsize=1 << 12)
def _codec_of(mark: bytes, declared: str | None) -> codecs.CodecInfo:
    try:
        fallback = codecs.lookup(declared or "utf-8")
    except LookupError:
        raise UnabbrError(f"--encoding {declared} is unknown. Try cp1250 or utf-16-le.") from None
    _, encoding = webencodings.decode(mark, webencodings.Encoding(fallback.name, fallback))
    codec: codecs.CodecInfo = encoding.codec_info
    return codec


def _is_utf8(head: bytes) -> bool:
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(head).isascii()
    except UnicodeDecodeError:
        return False
