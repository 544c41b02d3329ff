"""The entries that a ranker keeps of the dictionaries behind its synthetic examples."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from abbr_core.corpus.files import locate
from abbr_core.lexicon.senses import key_of
from abbr_core.lexicon.stored import IN_MODEL, IN_SET, dictionaries_of, table_of
from abbr_core.models.loading import dictionaries_behind
from abbr_core.training.request import TrainRequest


def dictionary_files(
    request: TrainRequest, examples: pa.Table, shorts: frozenset[str]
) -> dict[str, pa.Table]:
    """Those of the short forms that it was taught, unless real examples speak for them too."""
    dictionaries = dictionaries_behind(request.base) if request.base else []
    for location in request.data:
        fs, root = locate(location)
        if fs.isdir(folder := f"{root}/{IN_SET}"):
            dictionaries += dictionaries_of(pq.read_table(folder, filesystem=fs))
    is_real = pc.not_equal(examples["strategy"], "dictionary")
    real = examples["short"].filter(is_real).unique().to_pylist()
    kept = {*map(key_of, shorts)} - {*map(key_of, real)}
    table = table_of([[s for s in senses if key_of(s.short) in kept] for senses in dictionaries])
    return {IN_MODEL: table} if len(table) else {}
