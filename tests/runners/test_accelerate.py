"""Two ranks on CPU, joined by gloo, give the rows of one."""

import json
import os
import subprocess
import sys
import textwrap

import psutil
import pytest

from tests.runners.flink_cluster import free_port, wait_for

SIZES = [0, 1, 7, 71]


def last_run(path):
    return json.loads((path / "_manifest.json").read_text())["last_run"]


@pytest.fixture(autouse=True)
def without_beam(tmp_path, monkeypatch):
    """Every process that these tests start fails if it imports Beam."""
    (tmp_path / "blocked").mkdir()
    (tmp_path / "blocked/apache_beam.py").write_text("raise ImportError('there is no Beam here')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "blocked"))


@pytest.fixture
def expand(case_notes):
    def arguments(count, output):
        notes = case_notes(count, f"notes-{count}.jsonl")
        return ["expand", str(notes), "-o", str(output), "--split-mb=0.0002", "--runner=accelerate"]

    return arguments


@pytest.fixture
def each_in_turn(tmp_path):
    """The arguments of a script that runs several commands, so that torch is imported once."""
    script = tmp_path / "each.py"
    source = """
        import json, os, sys
        from contextlib import suppress
        from runners.cli import main

        for command in json.loads(sys.argv[1]):
            with suppress(SystemExit):
                main(command, standalone_mode=False)

        import torch.distributed as ranks
        if ranks.is_initialized():
            line = f"{ranks.get_backend()} {ranks.get_rank()}/{ranks.get_world_size()}\\n"
            os.write(1, line.encode())
    """
    script.write_text(textwrap.dedent(source))
    return lambda commands: [str(script), json.dumps(commands)]


def run(*command):
    result = subprocess.run([sys.executable, *command], capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_two_launched_ranks_give_the_rows_of_one(expand, each_in_turn, out, assert_same_rows):
    one, two = ({n: out.beside(f"{ranks}-{n}") for n in SIZES} for ranks in ("one", "two"))
    run(*each_in_turn([[*expand(n, one[n].path), "--workers=1"] for n in SIZES]))

    commands = [expand(n, two[n].path) for n in SIZES]
    again = [*commands[-1][:3], str(one[71].path), *commands[-1][4:]]
    # With --cpu, accelerate would start one process; --multi_gpu starts two whatever is there.
    launch = ["-m", "accelerate.commands.launch", "--multi_gpu", "--num_processes=2"]
    address = ["--main_process_ip=127.0.0.1", f"--main_process_port={free_port()}"]
    printed = run(*launch, *address, *each_in_turn([*commands, again, again]))

    assert {"gloo 0/2", "gloo 1/2"} <= set(printed.splitlines())
    for count in SIZES:
        assert two[count].succeeded
        assert len(set(two[count].rows("id"))) == two[count].table().num_rows == count
        assert_same_rows(two[count].table(), one[count].table())
    assert [last_run(two[n].path)["workers_used"] for n in (1, 7, 71)] == [1, 2, 2]
    assert last_run(one[71].path)["records"] == 0, "the last run should have had nothing to do"


def test_a_dead_rank_fails_the_run_and_its_own_ranks_resume_it(unabbr, expand, out):
    arguments = [*expand(400, out.path), "--workers=2"]
    command = [*unabbr.command, *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as launcher:
        wait_for(lambda: out.stamps() or launcher.poll() is not None, "the first part")
        children = psutil.Process(launcher.pid).children()
        (rank,) = (child for child in children if "spawn_main" in " ".join(child.cmdline()))
        listening = [c for c in rank.net_connections() if c.status == psutil.CONN_LISTEN]
        rank.kill()
        errors = launcher.communicate()[1]

    assert {connection.laddr.ip for connection in listening} <= {"127.0.0.1", "::1"}
    assert launcher.returncode == 1
    assert "A rank died" in errors
    assert not out.succeeded

    before = out.stamps()
    result = unabbr(*arguments)
    assert result.returncode == 0, result.stderr
    assert sorted(out.rows("id")) == sorted(f"notes-400-{n}" for n in range(400))
    assert len(before.items() - out.stamps().items()) <= 1
    assert (last_run(out.path)["runner"], last_run(out.path)["workers_used"]) == ("accelerate", 2)


def test_workers_must_agree_with_the_launcher(unabbr, expand, out):
    environment = {**os.environ, "RANK": "0", "WORLD_SIZE": "4"}
    result = unabbr(*expand(1, out.path), "--workers=2", env=environment)
    assert result.returncode == 1
    assert "started 4 ranks" in result.stderr
