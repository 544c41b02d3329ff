import string

import numpy as np
import pytest
import torch
from transformers import BertConfig, BertForMaskedLM, BertTokenizer

from abbr_core.encoder.backbone import Backbone
from abbr_core.errors import UnabbrError
from abbr_core.models.loading import load_model
from abbr_core.text.mentions import Mentions
from abbr_core.training.request import TrainRequest, train

ROWS = [
    ("badanie wykazało w", "jb.", "jamie brzusznej", "jama brzuszna"),
    ("zjadł dwa", "jb.", "jabłka", "jabłko"),
    ("nie ma", "jb.", "jabłek", "jabłko"),
    ("kupił nowy", "dom.", "dom.", "dom."),
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A tiny BERT with random weights, and PolEval files whose left contexts decide them."""
    folder = tmp_path_factory.mktemp("encoder")
    letters = string.ascii_lowercase + "ąćęłńóśźż" + string.digits + "."
    words = {word for row in ROWS for word in " ".join(row).split()}
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{x}" for x in letters)]
    vocabulary = {token: n for n, token in enumerate(dict.fromkeys([*tokens, *sorted(words)]))}
    BertTokenizer(vocabulary, strip_accents=False).save_pretrained(folder / "bert")
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 3}
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(vocabulary), num_attention_heads=2, initializer_range=0.1, **sizes
    )
    BertForMaskedLM(config).save_pretrained(folder / "bert")
    rows = [(n, *row) for n in range(30) for row in ROWS]
    questions = (f"{short}\t{left} <mask> {n} oraz długa historia\n" for n, left, short, *_ in rows)
    (folder / "in.tsv").write_text("".join(questions))
    (folder / "expected.tsv").write_text("".join(f"{row[3]}\t{row[4]}\n" for row in rows))
    return folder


def run(folder, name, base, pretrain=(), **options):
    typed = {key: str(value) for key, value in options.items()}
    output = str(folder / name)
    train(TrainRequest("encoder", (str(folder),), output, pretrain, base, options=typed))
    return load_model(output)


@pytest.fixture(scope="module")
def model(folder):
    options = {"frozen_layers": 1, "members": 2, "epochs": 8, "learning_rate": 0.005}
    return run(folder, "own", str(folder / "bert"), (str(folder),), **options)


def mentions_of(*rows):
    lefts, shorts = [f"{row[0]} " for row in rows], [row[1] for row in rows]
    return Mentions.from_contexts(lefts, shorts, [" 5 oraz długa historia"] * len(rows))


def test_the_members_learn_senses_and_forms_and_every_vote_is_kept(model):
    answers = model.answer(mentions_of(*ROWS))
    assert answers.form.to_pylist() == [row[2] for row in ROWS]
    assert answers.lemma.to_pylist() == [row[3] for row in ROWS]
    assert answers.votes["model"].to_pylist() == ["own/1", "own/2"] * 4
    assert not model.shorts  # news must not earn a sense the trust that a clinic's sheet does
    first, second = model.members
    assert first.backbone is second.backbone
    assert any((first.adapter[name] != second.adapter[name]).any() for name in first.adapter)


def test_answers_do_not_depend_on_the_batch(model):
    odd = [("[MASK] [SEP] 🙂", "jb. dom."), ("", "…"), ("a " * 500, "Q" * 300)]
    together = model.answer(mentions_of(*ROWS, *odd, *ROWS))
    apart = [model.answer(mentions_of(row)) for row in (*ROWS, *odd, *ROWS)]
    assert together.form.to_pylist() == [answers.form[0].as_py() for answers in apart]
    assert np.allclose(together.confidence, [answers.confidence[0] for answers in apart], atol=0.03)
    assert len(model.answer(mentions_of()).form) == 0


def test_a_ranker_answers_what_it_is_sure_of(model, folder):
    cascade = run(folder, "mixed", str(folder / "own"), epochs=0, ranker="pl", escalate_below=0.9)
    answers = cascade.answer(mentions_of(("lubię owoce,", "np."), ROWS[0]))
    assert answers.form.to_pylist() == ["na przykład", "jamie brzusznej"]
    assert answers.votes["model"].to_pylist() == ["pl", "pl", "mixed/1"]


def test_the_cut_backbone_computes_what_the_whole_model_does(folder):
    backbone = Backbone(str(folder / "bert"), torch.device("cpu"))
    rows = backbone.encode([("zjadł dwa", "oraz"), ("nie", "ma", "a b c d")], 9, 9)
    logits = (
        backbone.query(backbone.upper(rows, backbone.lower(rows, 1), 1)) @ backbone.vocabulary.T
    )
    whole = BertForMaskedLM.from_pretrained(folder / "bert")
    ids = [torch.tensor([row]) for row in rows]
    expected = torch.cat([whole(row).logits[row == whole.config.pad_token_id + 4] for row in ids])
    assert torch.allclose(logits + backbone.vocabulary_bias, expected, atol=0.1)


def test_mistakes_are_named(folder):
    with pytest.raises(UnabbrError, match="a ranker goes in --set ranker"):
        run(folder, "bad", "pl")
    with pytest.raises(UnabbrError, match="only 3 layers"):
        run(folder, "bad", str(folder / "bert"))
    with pytest.raises(UnabbrError, match="not a ranker for the language pl"):
        run(folder, "bad", str(folder / "bert"), ranker="en")


def test_the_bundled_model_reads_its_context():
    rows = [
        ("Wczoraj rozmawiałem z ", "o.", " Tadeuszem, przeorem klasztoru."),
        ("Skoczek wylądował na odległości 130 ", "m.", " Był to rekord."),
        ("Policja użyła gumowych ", "kul.", " Nikt nie został ranny."),
        ("Drużyna zajęła w turnieju 3. ", "m.", " Za rok zagra znowu."),
    ]
    answers = load_model("pl-accurate").answer(Mentions.from_contexts(*zip(*rows, strict=True)))
    assert answers.form.to_pylist() == ["ojcem", "metrów", "kul.", "miejsce"]
    assert "pl-accurate/1" in answers.votes["model"].to_pylist()
