import json
import shutil
import threading
from functools import partial
from http.server import ThreadingHTTPServer

import fsspec.config
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from abbr_core.models.loading import BUNDLED


class Bucket:
    """A bucket on gcp-storage-emulator, which can be told to fail."""

    url = "gs://bucket"

    def __init__(self):
        from gcp_storage_emulator.handlers.buckets import create_bucket
        from gcp_storage_emulator.server import RequestHandler
        from gcp_storage_emulator.storage import Storage

        bucket, one_at_a_time = self, threading.Lock()
        self.fail = lambda method, path: None
        """Gives the status to answer a request with, or None to serve it."""

        class Handler(RequestHandler):
            def parse_request(self):
                if not super().parse_request():
                    return False
                with one_at_a_time:
                    status = bucket.fail(self.command, self.path)
                    if not status:
                        getattr(self, f"do_{self.command}")()
                        return False
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                self.send_error(status)
                return False

        storage = Storage(use_memory_fs=True)
        create_bucket("bucket", storage)
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, storage))
        self.server.handle_error = lambda *_: None  # gcsfs drops answers that come too late
        self.endpoint = f"http://localhost:{self.server.server_port}"

    @property
    def fs(self):
        return fsspec.filesystem("gs", use_listings_cache=False)

    def put(self, path, name):
        """Uploads a file or a folder, and gives its URL."""
        self.fs.put(str(path), f"{self.url}/{name}", recursive=path.is_dir())
        return f"{self.url}/{name}"

    def table(self, folder):
        parts = map(self.fs.cat_file, self.fs.glob(f"{self.url}/{folder}/*.parquet"))
        return pa.concat_tables(pq.read_table(pa.BufferReader(part)) for part in parts)


@pytest.fixture
def bucket(monkeypatch):
    """Points this process and its children at an emulator, with no search for credentials."""
    bucket = Bucket()
    settings = {"token": "anon", "endpoint_url": bucket.endpoint}
    environment = {
        "STORAGE_EMULATOR_HOST": bucket.endpoint,
        "FSSPEC_GS": json.dumps(settings),
        "GCSFS_NO_TELEMETRY": "1",
        "NO_GCE_CHECK": "true",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setitem(fsspec.config.conf, "gs", settings)
    threading.Thread(target=bucket.server.serve_forever, args=(0.05,), daemon=True).start()
    yield bucket
    bucket.server.shutdown()
    bucket.server.server_close()


@pytest.fixture
def case_notes(write_notes):
    """Writes so many Polish notes, each with abbreviations of every origin."""

    def write(count, name="notes.jsonl"):
        text = "W {} r. chory przyjął ok. {} kg soli, m.in. na oddziale OIT wg zaleceń lekarza."
        return write_notes(name, [text.format(1900 + n % 120, n) for n in range(count)])

    return write


@pytest.fixture
def site(tmp_path):
    """A folder with a site's own model, dictionary and rules."""
    folder = tmp_path / "site"
    shutil.copytree(BUNDLED / "pl", folder / "ward-model")
    senses = "short,lemma,form\nOIT,intensywna terapia,intensywnej terapii\n"
    (folder / "senses.csv").write_text(senses)
    rule = {"name": "mass", "action": "delete", "short": "kg", "sense": "kilogram"}
    (folder / "rules.json").write_text(json.dumps({"format_version": 1, "rules": [rule]}))
    return folder


@pytest.fixture(scope="session")
def site_options():
    """The options that name a `site` folder's contents, wherever it lies."""
    names = {"model": "ward-model", "dictionary": "senses.csv", "rules": "rules.json"}
    return lambda folder: [f"--{option}={folder}/{name}" for option, name in names.items()]


@pytest.fixture(scope="session")
def assert_same_rows():
    """Compares two outputs, less what names the run and the place, and confidences' last digits."""

    def rows(table):
        varying = {"run_id", "processed_at", "source"}
        kept = table.select([name for name in table.column_names if name not in varying])
        return sorted(kept.to_pylist(), key=lambda row: row["id"])

    def approximate(value):
        if isinstance(value, dict):
            return {key: approximate(item) for key, item in value.items()}
        if isinstance(value, list):
            return [approximate(item) for item in value]
        return pytest.approx(value, abs=1e-3) if isinstance(value, float) else value

    def compare(found, expected):
        assert found.num_rows == expected.num_rows
        for ours, theirs in zip(rows(found), rows(expected), strict=True):
            assert ours == theirs or ours == approximate(theirs)

    return compare
