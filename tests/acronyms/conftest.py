"""A small corpus that defines ambiguous acronyms, and the models mined from it."""

import json
import random

import pytest

from abbr_core.acronyms.job import MineJob
from abbr_core.corpus.options import CorpusOptions
from abbr_core.corpus.run import run_job
from abbr_core.training.request import TrainRequest, train

TOPICS = {
    "heart": "angina stenosis stent coronary infarction statin chest bypass cardiac plaque",
    "images": "radiologist image nodule scan software pixel algorithm screening reader contour",
    "joints": "synovitis swelling methotrexate knuckle erosion stiffness wrist flare joint steroid",
    "vitamins": "retinol embryo differentiation receptor skin carotene nuclear acne limb signal",
}
SENSES = [
    ("CAD", "coronary artery disease", "heart"),
    ("CAD", "computer-aided diagnosis", "images"),
    ("CAD", "computer-assisted diagnosis", "images"),
    ("RA", "rheumatoid arthritis", "joints"),
    ("RA", "retinoic acid", "vitamins"),
]


def about(topic, use, seed=0):
    """A note on a topic, with `use` in its first sentence."""
    draw = random.Random(f"{topic}{seed}")
    words = [" ".join(draw.choices(TOPICS[topic].split(), k=9)) for _ in range(3)]
    return f"We saw the {words[0]} of {use} in the {words[1]}. It was the {words[2]}."


@pytest.fixture(scope="session")
def note_about():
    return about


@pytest.fixture(scope="session")
def mined(tmp_path_factory):
    folder = tmp_path_factory.mktemp("acronyms")
    notes = [
        about(topic, f"{long} ({short})", f"{long}{n}")
        + f" So {short} <img src=x onerror=a()> rose."
        for short, long, topic in SENSES
        for n in range(12 if "assisted" in long else 40)
    ]
    notes.append(about("heart", "the right atrium (RA)"))
    lines = [json.dumps({"id": f"n{n}", "text": text}) for n, text in enumerate(notes)]
    (folder / "notes.jsonl").write_text("\n".join(lines))
    run_job(MineJob(), CorpusOptions((str(folder / "notes.jsonl"),), str(folder / "mined")))
    return folder / "mined"


@pytest.fixture(scope="session")
def train_on(mined):
    def trained(kind, name, pretrain=(), **options):
        output = mined.with_name(name)
        if not output.exists():
            small = {"dimensions": "24", "epochs": "15", "sample": "0"} if kind == "uad" else {}
            request = TrainRequest(
                kind, (str(mined),), str(output), pretrain, None, "en", options=small | options
            )
            train(request)
        return str(output)

    return trained


@pytest.fixture(scope="session")
def uad(train_on):
    return train_on("uad", "uad")


@pytest.fixture(scope="session")
def ranker(train_on):
    return train_on("ranker", "ranker")
