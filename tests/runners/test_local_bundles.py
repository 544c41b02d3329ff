import time
from pathlib import Path

import apache_beam as beam
from apache_beam.metrics import Metrics
from apache_beam.options.pipeline_options import PipelineOptions

from runners.local_bundles import BalancingRunner

ELEMENTS = 9


def test_a_slow_element_holds_up_no_other(tmp_path):
    def work(number, folder):
        """The first ends only after all the others, so none may be queued behind it."""
        deadline = time.monotonic() + 60
        while number == 0 and len(list(Path(folder).iterdir())) < ELEMENTS - 1:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        Path(folder, str(number)).touch(exist_ok=False)
        Metrics.counter("test", "done").inc()

    pipeline = beam.Pipeline(BalancingRunner(), PipelineOptions(["--direct_num_workers=2"]))
    _ = pipeline | beam.Create(range(ELEMENTS)) | beam.Map(work, str(tmp_path))
    (counter,) = pipeline.run().metrics().query()["counters"]
    assert counter.committed == len(list(tmp_path.iterdir())) == ELEMENTS
