"""The command-line options of Flink, Dataflow and accelerate."""

import click

ENGINE_OPTIONS: list[click.Option] = []
