"""Builds the pipeline for an engine outside this process."""

import logging
from collections.abc import Sequence
from typing import Any

from abbr_core.errors import UnabbrError

_ALWAYS = ["--no_save_main_session", "--experiments=disable_logging_submission_environment"]


def import_beam() -> Any:
    """Without its warning that it cannot use BigQuery."""
    logging.disable(logging.WARNING)
    import apache_beam

    logging.disable(logging.NOTSET)
    return apache_beam


def new_pipeline(runner: Any, arguments: Sequence[str]) -> Any:
    """Of two values for one option, the later holds."""
    beam = import_beam()
    options = beam.options.pipeline_options.PipelineOptions([*_ALWAYS, *arguments])
    try:
        return beam.Pipeline(runner, options)
    except ValueError as error:
        raise UnabbrError(f"Nothing was submitted. {error}") from error
