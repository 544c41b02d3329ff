"""Opens local and remote files, compressed or not, as bytes or as text."""

import bz2
import codecs
import gzip
import io
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike, fspath
from pathlib import PurePosixPath
from typing import IO, Any, BinaryIO, cast

import fsspec
import webencodings
from backports import zstd

from abbr_core.errors import UnabbrError

Location = str | PathLike[str]

_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open, ".gzip": gzip.open, ".bz2": bz2.open, ".xz": lzma.open,
    ".zst": zstd.open, ".zstd": zstd.open,
}  # fmt: skip
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)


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
    name = PurePosixPath(fspath(location).lower())
    if name.suffix in _DECOMPRESSORS:
        return name.with_suffix("").suffix, name.suffix
    return name.suffix, ""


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
                stream.seek(start) if start else None
            else:
                stream = io.BytesIO(fs.cat_file(path, start, end))
            if decompress and (compression := suffixes(location)[1]):
                stream = stack.enter_context(_DECOMPRESSORS[compression](stream))
            yield cast(BinaryIO, stream)
    except FileNotFoundError as error:
        raise UnabbrError(f"{shown(location)}: no such file. Check the path.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise UnabbrError(f"{shown(location)}: cannot be read: {error.strerror}.") from error
    except _DAMAGE as error:
        raise UnabbrError(
            f"{shown(location)}: truncated or unreadable ({type(error).__name__}). "
            "Copy or export the file again."
        ) from error


def encoding_of(head: bytes, declared: str | None, location: Location) -> codecs.CodecInfo:
    """The codec that a byte-order mark names, or else the declared one, or else UTF-8."""
    try:
        fallback = codecs.lookup(declared or "utf-8")
    except LookupError:
        raise UnabbrError(f"--encoding {declared} is unknown. Try cp1250 or utf-16-le.") from None
    _, encoding = webencodings.decode(head[:4], webencodings.Encoding(fallback.name, fallback))
    codec: codecs.CodecInfo = encoding.codec_info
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


def _is_utf8(head: bytes) -> bool:
    try:
        return not codecs.getincrementaldecoder("utf-8")().decode(head).isascii()
    except UnicodeDecodeError:
        return False
