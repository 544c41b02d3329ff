"""Times every job through every interface, beside its peer. See docs/benchmarks.md."""

import argparse
import ctypes
import hashlib
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import astuple, dataclass, fields
from functools import cache
from pathlib import Path

import ab3p
from corpora import FILE_NAMES, prepare

HERE = Path(__file__).parent
UNABBR = str(Path(sys.executable).with_name("unabbr"))
DRIVER = [sys.executable, str(HERE / "drivers.py")]
FIGURES = ["CPU s", "MB per CPU s", "Against its peer", "Peak MB"]
_PR_SET_CHILD_SUBREAPER = 36

JOBS = {
    "expand": ["expand"],
    "tokenize": ["tokenize"],
    "synth-algorithmic": ["synth", "--method=algorithmic"],
    "synth-dictionary": ["synth", "--method=dictionary"],
    "synth-prefix": ["synth", "--method=prefix", "--list=SL"],
    "mine": ["mine", "--language=en"],
    "discover": ["discover"],
}


@dataclass(frozen=True)
class Row:
    job: str
    interface: str = "cli"
    size: str = "10 MB"
    text: str = "news"
    format: str = "jsonl"


@dataclass(frozen=True)
class Cost:
    cpu: float
    wall: float
    peak_mb: float
    printed: str


def rows(large):
    for job in ("expand", "tokenize", "synth-algorithmic", "synth-dictionary"):
        yield Row(job, size="whole", format="jsonl.zst")
    for job in JOBS:
        text = "abstracts" if job == "mine" else "news"
        for interface in ["cli", "python", *(["ptransform"] if job == "expand" else [])]:
            if interface == "cli" or large or job in ("expand", "tokenize", "mine"):
                yield Row(job, interface, "10 notes", text)
                yield Row(job, interface, "10 MB", text)
            if job == "expand" or (job != "mine" and large and interface == "cli"):
                yield from (Row(job, interface, text=other) for other in ("articles", "statutes"))
            if large and (interface == "cli" or job == "expand"):
                yield Row(job, interface, "700 MB", text)
    yield from (Row("expand", format=form) for form in FILE_NAMES if form != "jsonl")


def measure(command):
    """Of a command and of every process that it starts. The memory is the largest one's."""
    environment = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    started = time.perf_counter()
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        process = subprocess.Popen(command, stdout=out, stderr=errors, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        wall, usages = time.perf_counter() - started, [usage]
        with suppress(ChildProcessError):
            while True:
                usages.append(os.wait4(-1, 0)[2])
        out.seek(0), errors.seek(0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        cpu = sum(usage.ru_utime + usage.ru_stime for usage in usages)
        return Cost(cpu, wall, max(usage.ru_maxrss for usage in usages) / 1024, out.read())


class Bench:
    def __init__(self, data, cache_folder):
        self.data, self.cache = data, cache_folder
        cache_folder.mkdir(parents=True, exist_ok=True)
        self._outputs = tempfile.TemporaryDirectory(dir=cache_folder)
        self.cost = cache(self._cost)
        self._latest_peer = {}

    def input(self, row):
        return prepare(self.data, self.cache, row.text, row.size, row.format)

    def _cost(self, row, workers=1):
        path = str(self.input(row)[0])
        for file in Path(path).iterdir() if row.format == "text" else [Path(path)]:
            with file.open("rb") as stream:  # so that no row waits for the disk while others do not
                hashlib.file_digest(stream, "md5")
        if row.job == "expand" and row.interface != "cli":
            driver = {"python": "expander", "ptransform": "ptransform"}[row.interface]
            return measure([*DRIVER, driver, path])
        program = [UNABBR] if row.interface == "cli" else [*DRIVER, "without_beam"]
        options = [f"--workers={workers}", *(["--format=lines"] if row.format == "lines" else [])]
        if row.job == "synth-prefix":
            self.cost(Row("discover"))
            options.append(f"--discovery={self._output(Row('discover'))}")
        if row.job == "discover" and row.size == "10 notes":
            options.append("--abbreviation=r.")  # ten notes hold nothing often enough to be found
        try:
            return measure([*program, *JOBS[row.job], path, "-o", self._output(row), *options])
        finally:
            if row != Row("discover"):
                shutil.rmtree(self._output(row), ignore_errors=True)

    def _output(self, row):
        return str(Path(self._outputs.name, "-".join(astuple(row))))

    def _peer(self, peer, text, size):
        """The peer's MB per CPU-second: its work alone, or on ten notes its whole process."""
        path, text_bytes = self.input(Row("", size=size, text=text))
        if peer == "Ab3P":
            cost = measure([*ab3p.command(), str(path)])
        else:
            cost = measure([*DRIVER, "spacy_tokenizer", str(path), "pl"])
        return text_bytes / 1e6 / (cost.cpu if size == "10 notes" else float(cost.printed))

    def line(self, row):
        peer = "Ab3P" if row.job == "mine" else "spaCy"
        # A shared host's speed drifts, so the peer is timed just before each row and just after.
        # It gets the row's own text: a sample would flatter us, since spaCy's cache warms up too.
        asked = peer, row.text, "whole" if row.size == "700 MB" else row.size
        before = self._latest_peer.get(asked) or self._peer(*asked)
        cost = self.cost(row)
        self._latest_peer = {asked: self._peer(*asked)}
        theirs = statistics.harmonic_mean([before, self._latest_peer[asked]])
        rate = self.input(row)[1] / 1e6 / cost.cpu
        figures = [f"{cost.cpu:.1f}", "" if row.size == "10 notes" else f"{rate:.2f}"]
        return [*astuple(row), *figures, f"{rate / theirs:.2f}x {peer}", f"{cost.peak_mb:.0f}"]

    def printed(self, driver, *arguments):
        path = self.input(Row("expand"))[0]
        return float(measure([*DRIVER, driver, str(path), *arguments]).printed)


def checks(bench):
    """Each check's name, its target, and a function that measures it."""
    whole = Row("expand", size="whole", format="jsonl.zst")

    def median_gain(ratios):
        median = statistics.median(ratios)
        return f"{median:.2f}x (median of five: {min(ratios):.2f} to {max(ratios):.2f})"

    def two_workers():
        # Taken in turns, since a shared host's speed drifts.
        pairs = [[bench.cost.__wrapped__(whole, n).wall for n in (1, 2)] for _ in range(5)]
        return median_gain([one / two for one, two in pairs])

    def two_jobs():
        """The most that two workers could gain here: these share nothing but the machine."""
        path = bench.input(whole)[0]

        def wall(count):
            with tempfile.TemporaryDirectory(dir=bench.cache) as folder:
                job = '"$0" expand "$1" -o "$2/{}" --workers=1'
                jobs = f"seq {count} | xargs -P {count} -I {{}} {job}"
                return measure(["sh", "-c", jobs, UNABBR, str(path), folder]).wall

        return median_gain([2 * wall(1) / wall(2) for _ in range(5)])

    def ten_times():
        size = f"{bench.input(whole)[1] / 1e7:.2f} MB"
        small, big = bench.cost(Row("expand", size=size, format="jsonl.zst")), bench.cost(whole)
        return f"{big.cpu / small.cpu:.1f}x; {small.peak_mb:.0f} MB, then {big.peak_mb:.0f} MB"

    def long_note():
        return f"{bench.printed('long_note'):.1f}x"

    def formats():
        forms = [Row("expand", format=form) for form in FILE_NAMES]
        rounds = [{row.format: bench.cost.__wrapped__(row).cpu for row in forms} for _ in range(3)]
        costs = {form: statistics.median(costs[form] for costs in rounds) for form in FILE_NAMES}
        slowest, fastest = max(costs, key=costs.get), min(costs, key=costs.get)
        return f"{costs[slowest] / costs[fastest]:.2f}x ({slowest}, {fastest})"

    def show_help():
        return f"{min(measure([UNABBR, '--help']).wall for _ in range(5)):.2f} s"

    def ten_notes():
        return f"{bench.cost(Row('expand', size='10 notes'), os.cpu_count()).wall:.1f} s"

    def one_note():
        return f"{bench.printed('one_note') * 1000:.1f} ms"

    yield "Two workers against one, wall time", "at least 1.6x", two_workers
    yield "Two separate jobs against one, the bound for two workers", "", two_jobs
    yield "Ten times the input: CPU time; memory", "at most 11x; within 20%", ten_times
    yield "A note ten times as long", "at most 11x", long_note
    yield "The slowest format against the fastest", "at most 1.5x", formats
    yield "`unabbr --help`, wall time", "0.3 s", show_help
    yield "Ten notes from the CLI, wall time", "4 s", ten_notes
    yield "One note through a loaded `Expander`", "5 ms", one_note


def print_table(header, lines):
    """Prints each line as it is measured. Gives the number that failed."""
    failed = 0
    if lines:
        print("", "| " + " | ".join(header) + " |", "|---" * len(header) + "|", sep="\n")
    for line in lines:
        try:
            print("| " + " | ".join(line()) + " |", flush=True)
        except RuntimeError as error:
            failed += 1
            print(error, file=sys.stderr)
    return failed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of public corpora")
    parser.add_argument(
        "--only",
        action="append",
        metavar="WORDS",
        help="the rows that hold all these comma-separated words, such as 'expand,10 MB,cli' or "
        "'check,workers'; repeatable",
    )
    parser.add_argument("--large", action="store_true", help="add the 700 MB and the rarer rows")
    parser.add_argument("--cache", type=Path, default=HERE.parents[1] / ".cache/benchmarks")
    options = parser.parse_args()

    def chosen(label):
        wanted = [words.lower().split(",") for words in options.only or [""]]
        return any(all(word in label.lower() for word in words) for words in wanted)

    # Workers that outlive their launcher become our children, so that their time is counted.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    bench = Bench(options.data, options.cache)
    failed = print_table(
        [*(field.name.title() for field in fields(Row)), *FIGURES],
        [
            lambda row=row: bench.line(row)
            for row in rows(options.large)
            if chosen(" ".join(astuple(row)))
        ],
    )
    failed += print_table(
        ["Check", "Target", "Measured"],
        [
            lambda check=check: [*check[:2], check[2]()]
            for check in checks(bench)
            if chosen(f"check {check[0]}")
        ],
    )
    sys.exit(bool(failed))


if __name__ == "__main__":
    main()
