"""A `FnApiRunner` whose workers each take the next element when they are free.

Beam's own deals all elements out beforehand, so a worker with slow splits keeps the others waiting.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Any

from apache_beam.metrics import monitoring_infos
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import BundleManager, FnApiRunner

_MOST_BUNDLES = 1024


class BalancingRunner(FnApiRunner):  # type: ignore[misc]
    """Only for stages with one input and no state, as all of a corpus job's are."""

    def _get_bundle_manager(self, context: Any) -> Any:
        return _BundlesOnDemand(context)


class _BundlesOnDemand(BundleManager):  # type: ignore[misc]
    def process_bundle(
        self, inputs: Mapping[str, Any], *arguments: Any, **settings: Any
    ) -> tuple[Any, list[Any]]:
        ((name, elements),) = inputs.items()
        waiting = iter(list(filter(any, elements.partition(_MOST_BUNDLES))) or [[]])

        def keep_busy(worker: Any) -> list[Any]:
            context = copy(self.bundle_context_manager)
            context._worker_handlers = [worker]
            run = BundleManager(context).process_bundle
            return [run({name: bundle}, *arguments, **settings)[0] for bundle in waiting]

        workers = self.bundle_context_manager.worker_handlers
        with ThreadPoolExecutor(len(workers)) as threads:
            results = [result for own in threads.map(keep_busy, workers) for result in own]
        metrics = (metric for r in results for metric in r.process_bundle.monitoring_infos)
        merged = {"monitoring_infos": monitoring_infos.consolidate(metrics)}
        return beam_fn_api_pb2.InstructionResponse(process_bundle=merged), []
