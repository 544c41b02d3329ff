"""Jobs on a real Flink cluster give the local runner's rows."""

import json
import shutil
import signal
import subprocess

import pytest

from tests.runners.flink_cluster import FLINK_JAR, QUICK_JAVA, SLOTS, FlinkCluster, wait_for

pytestmark = pytest.mark.flink


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("UNABBR_FLINK_JAR", str(FLINK_JAR))
        patch.setenv("JAVA_TOOL_OPTIONS", QUICK_JAVA)
        patch.setenv("NO_GCE_CHECK", "true")  # Beam's jar holds Google's clients
        with FlinkCluster(tmp_path_factory.mktemp("flink")) as started:
            yield started


@pytest.fixture
def on_cluster(cluster):
    return ["--runner=flink", "--flink-master", cluster.master, "--flink-worker-pool", cluster.pool]


def succeed(unabbr, *arguments):
    result = unabbr(*arguments)
    assert result.returncode == 0, result.stderr
    return result


def last_run(out):
    return json.loads((out.path / "_manifest.json").read_text())["last_run"]


def start(unabbr, *arguments):
    command = [*unabbr.command, *map(str, arguments)]
    return subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True)


def test_expand_gives_the_local_rows_from_both_slots_and_shipped_files(
    cluster, on_cluster, unabbr, case_notes, site, site_options, out, assert_same_rows
):
    local, expand = out.beside("local"), ["expand", case_notes(400), *site_options(site)]
    succeed(unabbr, *expand, "-o", local.path)

    with start(unabbr, *expand, "-o", out.path, "--split-mb=0.005", *on_cluster) as launcher:
        # From here on the launcher's own files are out of reach, as on a real cluster.
        wait_for(lambda: cluster.jobs() or launcher.poll() is not None, "the job")
        shutil.rmtree(site)
        assert launcher.communicate()[1] == ""

    assert launcher.returncode == 0
    assert out.succeeded
    assert_same_rows(out.table(), local.table())
    assert all("intensywnej terapii" in text for text in out.rows("expanded_text"))
    assert (last_run(out)["runner"], last_run(out)["workers_used"]) == ("flink", SLOTS)
    (job,) = cluster.jobs()
    assert job["state"] == "FINISHED"
    assert all(cluster.records_by_slot(job, "Process splits"))


def test_a_killed_task_manager_leaves_every_note_once(
    cluster, on_cluster, unabbr, case_notes, out, assert_same_rows
):
    local, expand = out.beside("local"), ["expand", case_notes(1500)]
    succeed(unabbr, *expand, "-o", local.path)

    with start(unabbr, *expand, "-o", out.path, "--split-mb=0.002", *on_cluster) as launcher:
        wait_for(lambda: len(out.stamps()) > 2 * SLOTS or launcher.poll() is not None, "parts")
        cluster.task_manager.kill()
        cluster.task_manager.wait()
        before = out.stamps()
        assert not out.succeeded
        cluster.start_task_manager()
        errors = launcher.communicate()[1]

    assert launcher.returncode == 0, errors
    assert out.succeeded
    assert len(before) < len(out.stamps())
    assert len(before.items() - out.stamps().items()) <= SLOTS, "finished splits were redone"
    assert_same_rows(out.table(), local.table())


def test_synth_gives_the_local_rows_though_its_launcher_is_killed(
    cluster, on_cluster, unabbr, write_notes, out, assert_same_rows
):
    words = ["pacjent", "lekarz", "badanie", "wynik", "szpital", "leczenie", "choroba"]
    texts = [
        f"Wczoraj {words[n % 7]} oraz {words[n // 7 % 7]} numer {n} wymagały dalszej obserwacji. "
        * 6
        for n in range(300)
    ]
    local = out.beside("local")
    synth = ["synth", write_notes("notes.jsonl", texts), "--method=algorithmic", "--seed=3"]
    succeed(unabbr, *synth, "-o", local.path)

    with start(unabbr, *synth, "-o", out.path, "--split-mb=0.005", *on_cluster) as launcher:
        wait_for(lambda: cluster.jobs("RUNNING") or launcher.poll() is not None, "the job")
        launcher.kill()
        assert launcher.communicate()[1] == ""
    wait_for(lambda: not cluster.jobs("RUNNING"), "the end of the job")

    assert out.succeeded
    assert local.table().num_rows > 100
    assert_same_rows(out.table(), local.table())


def test_sigterm_cancels_the_job(cluster, on_cluster, unabbr, case_notes, out):
    arguments = ["tokenize", case_notes(1500), "-o", out.path, "--split-mb=0.001", *on_cluster]
    with start(unabbr, *arguments) as launcher:
        wait_for(lambda: cluster.jobs("RUNNING") or launcher.poll() is not None, "the job")
        launcher.send_signal(signal.SIGTERM)
        errors = launcher.communicate()[1]

    assert launcher.returncode == 128 + signal.SIGTERM, errors
    wait_for(lambda: cluster.jobs("CANCELED"), "the cancellation")
    assert not out.succeeded


@pytest.mark.usefixtures("cluster")
def test_an_embedded_cluster_does_the_work_and_names_a_bad_file(
    unabbr, case_notes, write_notes, out
):
    inputs = [case_notes(200), write_notes("zła.jsonl", [b"{broken"])]
    arguments = ["-o", out.path, "--split-mb=0.005", "--runner=flink", "--workers=2"]
    result = unabbr("tokenize", *inputs, *arguments)

    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith(f"Error: {inputs[1]}: 1 of 1 records")
    assert not out.succeeded
    assert sorted(out.rows("id")) == sorted(f"notes-{n}" for n in range(200))
    assert last_run(out)["workers_used"] == 2
