"""What is submitted to Dataflow, as a mock of the service on loopback receives it."""

import json
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from click.testing import CliRunner
from google.cloud import dataflow

from runners.cli import main

IMAGE = "europe-central2-docker.pkg.dev/some-project/images/unabbr:1"
JOBS = "/v1b3/projects/some-project/locations/europe-central2/jobs"
PLACE = ["--project=some-project", "--region=europe-central2"]
TEMPLATE = Path(__file__).parents[2] / "infra/dataflow/template.py"

# Stands for the service's workers: runs the graph that was staged, with no launcher.
RUN_STAGED_PIPELINE = """
import sys
from apache_beam.portability import python_urns
from apache_beam.portability.api import beam_runner_api_pb2
from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.options.pipeline_options import PipelineOptions

pipeline = beam_runner_api_pb2.Pipeline.FromString(sys.stdin.buffer.read())
for environment in pipeline.components.environments.values():
    environment.urn, environment.payload = python_urns.EMBEDDED_PYTHON, b""
FnApiRunner().run_via_runner_api(pipeline, PipelineOptions([])).wait_until_finish()
"""


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path.partition("?")[0])
        # Google's own schema of a job, which refuses any field that it does not document.
        job = dataflow.Job.from_json(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.jobs.append(job)
        self.answer(
            id="job-1", clientRequestId=job.client_request_id, currentState="JOB_STATE_PENDING"
        )

    def do_GET(self):
        messages = [{"messageText": self.server.failure, "messageImportance": "JOB_MESSAGE_ERROR"}]
        if "/messages" in self.path:
            self.answer(jobMessages=messages)
        else:
            self.answer(id="job-1", currentState="JOB_STATE_FAILED")

    def answer(self, **body):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def service(bucket):
    with HTTPServer(("127.0.0.1", 0), Service) as server:
        server.jobs, server.paths = [], []
        # Beam looks for no credentials only with both, and with `localhost` spelled so.
        endpoint = f"--dataflow_endpoint=http://localhost:{server.server_port}"
        server.for_beam = [endpoint, "--no_auth"]
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def submit(service, bucket, unabbr, case_notes):
    def run(command, *options):
        notes = bucket.put(case_notes(30), "notes.jsonl")
        required = [*PLACE, f"--image={IMAGE}", f"--temp-location={bucket.url}/temp"]
        arguments = [notes, "-o", f"{bucket.url}/out", "--runner=dataflow", *required, *options]
        return unabbr(command, *arguments, "--", *service.for_beam)

    return run


def run_staged_pipeline(job, bucket):
    url = job.environment.sdk_pipeline_options["options"]["pipelineUrl"]
    command = [sys.executable, "-c", RUN_STAGED_PIPELINE]
    return subprocess.run(command, input=bucket.fs.cat_file(url), capture_output=True, check=False)


def test_the_job_has_the_documented_fields_and_runs_without_its_launcher(
    submit, service, bucket, unabbr, case_notes, site, site_options, out, assert_same_rows
):
    assert unabbr("expand", case_notes(30), "-o", out.path, *site_options(site)).returncode == 0
    result = submit(
        "expand", *site_options(site), "--no-wait", "--workers=3", "--machine-type=n2-standard-8",
        "--service-account=worker@some-project.iam.gserviceaccount.com", "--label=team=data",
        "--label=night=", "--subnetwork=regions/europe-central2/subnetworks/notes",
    )  # fmt: skip

    assert result.returncode == 0, result.stderr
    assert "job-1" in result.stdout
    assert service.paths == [JOBS]
    (job,) = service.jobs
    (pool,) = job.environment.worker_pools
    assert job.type_ == dataflow.JobType.JOB_TYPE_BATCH
    assert job.name.startswith("unabbr-expand-")
    assert dict(job.labels) == {"team": "data", "night": ""}
    assert job.environment.service_account_email == "worker@some-project.iam.gserviceaccount.com"
    assert job.environment.temp_storage_prefix.startswith("storage.googleapis.com/bucket/temp/")
    assert "use_runner_v2" in job.environment.experiments
    assert pool.machine_type == "n2-standard-8"
    assert pool.subnetwork == "regions/europe-central2/subnetworks/notes"
    assert pool.ip_configuration == dataflow.WorkerIPAddressConfiguration.WORKER_IP_PRIVATE
    assert pool.num_workers == pool.autoscaling_settings.max_num_workers == 3
    assert [image.container_image for image in pool.sdk_harness_container_images] == [IMAGE]
    assert not pool.packages, "workers on private addresses can install nothing"

    assert "in use by another run" in submit("expand", *site_options(site)).stderr
    shutil.rmtree(site)
    worked = run_staged_pipeline(job, bucket)
    assert worked.returncode == 0, worked.stderr.decode()
    assert bucket.fs.exists("bucket/out/_SUCCESS")
    assert not bucket.fs.exists("bucket/out/_lease.json")
    assert_same_rows(bucket.table("out"), out.table())


def test_a_gpu_job_fails_on_a_worker_without_one_and_the_launcher_says_why(submit, service, bucket):
    options = ["--gpu=nvidia-l4", "--machine-type=g2-standard-4", "--public-ips"]
    assert submit("expand", *options, "--no-wait").returncode == 0

    environment = service.jobs[0].environment
    accelerator = "worker_accelerator=type:nvidia-l4;count:1;install-nvidia-driver"
    assert accelerator in environment.sdk_pipeline_options["options"]["dataflow_service_options"]
    assert "no_use_multiple_sdk_containers" in environment.experiments
    assert "use_multiple_sdk_containers" not in environment.experiments
    public = dataflow.WorkerIPAddressConfiguration.WORKER_IP_PUBLIC
    assert environment.worker_pools[0].ip_configuration == public

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("CUDA_VISIBLE_DEVICES", "")
        service.failure = run_staged_pipeline(service.jobs[0], bucket).stderr.decode()
    bucket.fs.rm_file("bucket/out/_lease.json")
    result = submit("expand", *options)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("Error: --device cuda asks for a GPU")
    assert not bucket.fs.exists("bucket/out/_SUCCESS")


def test_the_flex_template_writes_a_job_even_when_nothing_is_new(service, bucket, case_notes):
    notes = bucket.put(case_notes(30), "notes.jsonl")

    def launch(name):
        """With what Google's launcher passes: its own options, then the template's parameters."""
        arguments = [
            "--runner=DataflowRunner", *PLACE, f"--job_name={name}", *service.for_beam,
            f"--temp_location={bucket.url}/temp", f"--staging_location={bucket.url}/staging",
            f"--template_location={bucket.url}/{name}", f"--input={notes}", f"--image={IMAGE}",
            f"--output={bucket.url}/out", "--command=tokenize", "--arguments=--workers 2",
        ]  # fmt: skip
        subprocess.run([sys.executable, TEMPLATE, *arguments], check=True)
        return dataflow.Job.from_json(bucket.fs.cat_file(f"bucket/{name}"))

    job = launch("monday")
    assert (job.name, job.environment.worker_pools[0].num_workers) == ("monday", 2)
    assert run_staged_pipeline(job, bucket).returncode == 0
    assert bucket.table("out").num_rows == 30
    assert launch("tuesday").name == "tuesday"
    assert service.jobs == []


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ([], ["--project, --region, --image, --temp-location", "notes.jsonl is on this machine"]),
        (["--temp-location=temp", "--", "--project=p"], ["Give --region, --image.", "a gs:// f"]),
        (["--label=Team=A", "--gpu=l4:2"], ["--label Team=A", "a type alone", "--machine-type"]),
    ],
)
def test_every_fault_is_named_before_anything_is_done(options, named, out):
    arguments = ["tokenize", "notes.jsonl", "-o", str(out.path), "--runner=dataflow", *options]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 1
    assert [words for words in named if words not in result.output] == []
    assert not out.path.exists()


def test_an_option_of_dataflow_does_not_start_a_local_run(write_notes, out):
    arguments = ["tokenize", str(write_notes("notes.jsonl", 1)), "-o", str(out.path), *PLACE]
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == 2
    assert "--project needs --runner dataflow" in result.output
    assert not out.path.exists()
