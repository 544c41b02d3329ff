"""Runs a corpus job on Google Cloud Dataflow."""

import argparse
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import click

from abbr_core.corpus.files import is_local
from abbr_core.corpus.job import Job
from abbr_core.corpus.run import Run
from abbr_core.corpus.shipping import check_shippable, rewritten, ship
from abbr_core.corpus.starting import Detached
from abbr_core.errors import UnabbrError
from abbr_core.models.loading import ModelSettings
from runners.beam_pipeline import import_beam, new_pipeline
from runners.corpus_command import Invocation

_BEAM_NAMES = {
    "project": "project",
    "region": "region",
    "image": "sdk_container_image",
    "temp_location": "temp_location",
    "machine_type": "machine_type",
    "service_account": "service_account_email",
    "subnetwork": "subnetwork",
}
_REQUIRED = ("project", "region", "image", "temp_location")
_LABEL = re.compile(r"[a-z][a-z0-9_-]{0,62}=[a-z0-9_-]{0,63}")


def prepare(job: Job, invocation: Invocation) -> Job:
    """Names everything that is missing or wrong at once, before anything is read or submitted."""
    engine = invocation.engine_options
    faults = []
    if not find_spec("google.cloud.dataflow"):
        faults.append("Install unabbr with its [gcp] extra.")
    missing = [name for name in _REQUIRED if not _given(name, invocation)]
    if missing:
        faults.append(f"Give {', '.join('--' + name.replace('_', '-') for name in missing)}.")
    if "temp_location" not in missing and not _given("temp_location", invocation).startswith(
        "gs://"
    ):
        faults.append("Give --temp-location a gs:// folder.")
    for location in filter(is_local, [*invocation.options.inputs, invocation.options.output]):
        faults.append(f"{location} is on this machine, out of the workers' reach. Use a gs:// URL.")
    for label in engine["label"]:
        if not _LABEL.fullmatch(label):
            faults.append(f"--label {label} must be KEY=VALUE, in a-z, 0-9, _ and -.")
    if engine["gpu"] and not re.fullmatch(r"[a-z0-9-]+", engine["gpu"]):
        faults.append("--gpu takes a type alone, such as nvidia-l4: each worker uses one GPU.")
    if engine["gpu"] and not _given("machine_type", invocation):
        faults.append("Give a --machine-type that takes the GPU: g2-standard-4 for nvidia-l4.")
    if faults:
        raise UnabbrError("\n  ".join(["Nothing was submitted to Dataflow.", *faults]))
    return check_shippable(rewritten(job, _on_gpu) if engine["gpu"] else job)


def launch(run: Run, invocation: Invocation) -> None:
    temp = _given("temp_location", invocation).rstrip("/")
    run = replace(run, job=ship(run.job, f"{temp}/shipped"))
    # Beam's own files get a folder that a lifecycle rule can empty without touching the models.
    name = f"--job_name=unabbr-{run.job.name}-{run.run_id.lower()}"
    arguments = [name, *_arguments(invocation), f"--temp_location={temp}/dataflow"]
    pipeline = new_pipeline("DataflowRunner", arguments)
    from pipelines.corpus import RunCorpusJob

    _ = pipeline | RunCorpusJob(run)
    try:
        result = pipeline.run()
    except Exception as error:  # each of Google's clients has its own
        raise UnabbrError(f"Dataflow did not take the job: {error}") from error
    if not result.has_job:
        raise Detached("The job is written to the template, for Dataflow to start.")
    submitted = f"Submitted Dataflow job {result.job_id()}."
    if invocation.engine_options["no_wait"]:
        raise Detached(f"{submitted} It writes {run.folder}/_SUCCESS when it is done.")
    click.echo(submitted, err=True)
    _wait_for(result)


def _wait_for(result: Any) -> None:
    from pipelines.corpus import user_message

    try:
        state = result.wait_until_finish()
    except KeyboardInterrupt:
        with suppress(Exception):  # A job that goes on stops when it finds its lease gone.
            result.cancel()
        raise
    except Exception as error:
        raise UnabbrError(user_message(str(error)) or str(error)) from error
    if state != "DONE":
        raise UnabbrError(f"The Dataflow job is {state}. The same command goes on from here.")


def submit_empty_job(image: str, beam_arguments: Sequence[str]) -> None:
    beam = import_beam()
    arguments = [f"--sdk_container_image={image}", "--no_use_public_ips", *beam_arguments]
    pipeline = new_pipeline("DataflowRunner", ["--sdk_location=container", *arguments])
    _ = pipeline | "NothingToDo" >> beam.Impulse() | beam.Map(len)
    pipeline.run()


def _arguments(invocation: Invocation) -> list[str]:
    engine = invocation.engine_options
    arguments = [f"--{beam}={engine[ours]}" for ours, beam in _BEAM_NAMES.items() if engine[ours]]
    arguments += ["--sdk_location=container", *(f"--label={label}" for label in engine["label"])]
    arguments.append("--no_use_public_ips" if engine["private_ips"] else "--use_public_ips")
    if invocation.workers:
        arguments += [f"--{n}_workers={invocation.workers}" for n in ("num", "max_num")]
    if engine["gpu"]:
        accelerator = f"type:{engine['gpu']};count:1;install-nvidia-driver"
        arguments += [
            f"--dataflow_service_options=worker_accelerator={accelerator}",
            # One process a machine holds the models; one thread reads while another computes.
            "--experiments=no_use_multiple_sdk_containers",
            "--number_of_worker_harness_threads=2",
            "--disk_size_gb=100",  # the CUDA image does not fit the default
        ]
    return [*arguments, *invocation.beam_arguments]


def _given(name: str, invocation: Invocation) -> str:
    """An option's value, whether it came under our name or, after `--`, under Beam's."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument(f"--{_BEAM_NAMES[name]}", dest="value", nargs="?")
    parser.set_defaults(value=invocation.engine_options[name])
    return parser.parse_known_args(invocation.beam_arguments)[0].value or ""


def _on_gpu(models: ModelSettings) -> ModelSettings:
    """A worker whose driver is missing must fail, not crawl along on its CPU."""
    return replace(models, device="cuda") if models.device == "auto" else models
