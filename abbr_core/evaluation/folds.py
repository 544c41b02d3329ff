"""Cross-validation for any kind of model, with each source document in one fold."""

import hashlib
import math
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from abbr_core.arrays import Ints
from abbr_core.corpus.files import locate
from abbr_core.errors import UnabbrError
from abbr_core.evaluation.predict import labels_of, predict, questions_of
from abbr_core.evaluation.scores import Scores, most_frequent, poleval_score, score
from abbr_core.models.loading import load_folder
from abbr_core.models.storage import ModelFolder
from abbr_core.training.examples import MINED, is_mined
from abbr_core.training.request import TrainRequest, train

_BY_MODELS = ("settled", "teacher")
"""Another model's answers are to learn from, but never to judge by."""


@dataclass(frozen=True)
class CrossValidation:
    model: Scores
    """Of the held-out answers of all folds together."""
    most_frequent: Scores
    fold_scores: list[float]


def folds_of(examples: pa.Table, folds: int, seed: int = 0) -> Ints:
    """The fold of each row. Documents are dealt out in the order of their hashes."""
    sources = examples["source_id"].combine_chunks().dictionary_encode()
    if len(sources.dictionary) < folds:
        raise UnabbrError(
            f"The examples come from {len(sources.dictionary)} documents, too few to split "
            f"{folds} ways. Give more examples."
        )
    hashes = [hashlib.md5(f"{seed}:{id}".encode()).hexdigest() for id in sources.dictionary]
    ranks: Ints = np.argsort(np.argsort(hashes))[sources.indices.to_numpy()]
    return ranks % folds


def hold_out(examples: pa.Table, share: float, seed: int = 0) -> tuple[pa.Table, pa.Table]:
    """Rows to learn from, and rows to judge by: the `dev` split, or else a share of documents."""
    held = pc.equal(examples["split"], "dev").to_numpy() & (share > 0)
    if share and (held.all() or not held.any()):
        documents = len(examples["source_id"].unique())
        held = folds_of(examples, documents, seed) < min(
            math.ceil(share * documents), documents - 1
        )
    return examples.filter(~held), examples.filter(held)


def cross_validate(request: TrainRequest, folds: int, loose: bool = False) -> CrossValidation:
    """Trains `folds` models in a temporary folder. `request.output` is not touched."""
    examples = request.examples(splits=None)
    labelled = ~pc.is_in(examples["strategy"], pa.array(_BY_MODELS)).to_numpy()
    fold_of = np.full(len(examples), -1)
    fold_of[labelled] = folds_of(examples.filter(labelled), folds, request.seed)
    answers: list[tuple[str, str]] = []
    baseline: list[tuple[str, str]] = []
    expected: list[tuple[str, str]] = []
    fold_scores = []
    for fold in range(folds):
        taught, held = examples.filter(fold_of != fold), examples.filter(fold_of == fold)
        with tempfile.TemporaryDirectory(prefix="unabbr-fold-") as scratch:
            data, output = Path(scratch, "data"), str(Path(scratch, "model"))
            _write_fold(taught, data, request)
            train(replace(request, data=(str(data),), output=output))
            model = load_folder(ModelFolder.open(output), request.device)
            given = predict(model, questions_of(held))
        fold_scores.append(poleval_score(given, labels_of(held), loose))
        answers += given
        expected += labels_of(held)
        counted = examples.filter(labelled & (fold_of != fold))
        shorts = counted["short"].to_pylist()
        baseline += most_frequent(shorts, labels_of(counted), held["short"].to_pylist())
    return CrossValidation(
        score(answers, expected, loose), score(baseline, expected, loose), fold_scores
    )


def _write_fold(examples: pa.Table, folder: Path, request: TrainRequest) -> None:
    """As DATA of the same kind as the request's, with no rows kept back."""
    if mined := [location for location in request.data if is_mined(location)]:
        fs, root = locate(mined[0])
        if fs.isdir(f"{root}/_senses"):
            fs.get(f"{root}/_senses", str(folder / "_senses"), recursive=True)
        folder /= MINED
    folder.mkdir(parents=True)
    split = examples.schema.get_field_index("split")
    rows = examples.set_column(split, "split", pa.repeat("train", len(examples)))
    pq.write_table(rows, folder / "train-00000.parquet")
