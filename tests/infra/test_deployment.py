"""The deployment files are valid, agree on versions, and pass only options that the CLI takes."""

import re
import shlex
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import click
import kubernetes_validate
import pytest
import yaml
from google.cloud import dataflow

from runners import worker_pool
from runners.cli import main
from runners.corpus_command import Invocation
from runners.engine_options import FLINK_VERSION, WORKER_POOL_PORT

ROOT = Path(__file__).parents[2]
RESOURCES = [
    resource
    for path in sorted(ROOT.glob("infra/flink/*.yaml"))
    for resource in yaml.safe_load_all(path.read_text())
]


def read(name):
    return (ROOT / name).read_text()


def container(name):
    for resource in RESOURCES:
        spec = resource.get("spec", {})
        pod = spec.get("jobTemplate", {}).get("spec", spec).get("template", {}).get("spec", {})
        for found in pod.get("containers", []):
            if found["name"] == name:
                return found
    raise KeyError(name)


@pytest.fixture
def parse(monkeypatch):
    """Gives what a command line asks for, without running it."""
    asked = []
    monkeypatch.setattr(Invocation, "run", lambda *pair: asked.append(pair))
    return lambda arguments: main(arguments, standalone_mode=False) or asked[-1]


@pytest.mark.parametrize("resource", RESOURCES, ids=lambda resource: resource["kind"])
def test_kubernetes_resources_fit_their_schemas(resource):
    assert kubernetes_validate.validate(resource, kubernetes_validate.latest_version(), strict=True)


def test_the_cron_job_and_the_worker_pool_fit_the_cluster(parse):
    invocation, _ = parse(container("launcher")["args"])
    (service,) = (resource for resource in RESOURCES if resource["kind"] == "Service")
    ports = {port["name"]: port["port"] for port in service["spec"]["ports"]}
    assert invocation.runner == "flink"
    master = f"{service['metadata']['name']}:{ports['rest']}"
    assert invocation.engine_options["flink_master"] == master

    _, _, module, *arguments = container("workers")["command"]
    assert module == worker_pool.__name__
    assert worker_pool.main.make_context("", arguments).params["port"] == WORKER_POOL_PORT


def test_the_nightly_schedule_gives_dataflow_all_that_it_needs(parse):
    from runners.dataflow import prepare

    listed = re.search(r"args = concat\(\[(.*?)\], var", read("infra/dataflow/nightly.tf"), re.S)[1]
    invocation, job = parse(shlex.split(re.sub(r"\$\{.*?\}", "name", listed).replace(",\n", "\n")))
    assert invocation.runner == "dataflow"
    assert invocation.engine_options["private_ips"]
    assert prepare(job, invocation) == job


def test_the_flex_template_describes_the_parameters_that_its_launcher_takes():
    metadata = dataflow.TemplateMetadata.from_json(read("infra/dataflow/metadata.json"))
    described = {parameter.name: parameter for parameter in metadata.parameters}
    taken = re.findall(r'"--(\w+)"', read("infra/dataflow/template.py"))
    assert described.keys() == set(taken) - {"template_location", "runner"}
    context = click.Context(main)
    for command in described["command"].regexes[0].strip("^()$").split("|"):
        assert "image" in [option.name for option in main.get_command(context, command).params]


def test_every_file_names_the_python_the_beam_and_the_flink_that_are_tested():
    beam, python = version("apache-beam"), read(".python-version").strip()
    assert sys.version.startswith(f"{python}.")
    assert set(re.findall(r"python:?(3)\.?(\d+)", read("infra/Dockerfile"))) == {
        tuple(python.split("."))
    }
    project = tomllib.loads(read("pyproject.toml"))["project"]
    assert f"apache-beam=={beam}" in project["dependencies"]
    assert f"\napache-beam=={beam}\n" in read("infra/constraints.txt")
    assert f"_sdk:{beam} " in read("infra/Dockerfile")
    assert f">beam-runners-flink-{FLINK_VERSION}<" in read("infra/flink/pom.xml")
    for name in ("jobmanager", "taskmanager"):
        assert container(name)["image"].startswith(f"flink:{FLINK_VERSION}.")


def test_every_dependency_has_a_tested_version():
    project = tomllib.loads(read("pyproject.toml"))["project"]
    wanted = project["dependencies"] + project["optional-dependencies"]["dev"]
    pinned = {line.partition("==")[0] for line in read("infra/constraints.txt").splitlines()}
    assert {re.match(r"[\w-]+", name)[0] for name in wanted} - pinned == {"unabbr"}, (
        "run `make pins`"
    )
