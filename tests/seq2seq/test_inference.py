import pytest
import torch
from transformers import ByT5Tokenizer, T5Config, T5ForConditionalGeneration

from abbr_core.evaluation.poleval import Question
from abbr_core.models.loading import ModelSettings, load_model
from abbr_core.seq2seq.decoding import write
from abbr_core.seq2seq.encodings import ENCODINGS, Codec
from abbr_core.seq2seq.model import open_t5
from abbr_core.seq2seq.network import Network
from abbr_core.seq2seq.plausibility import Plausibility
from abbr_core.text.mentions import Mentions

FLAN = "google/flan-t5-small"
PROMPTS = [
    "Translate to German: The patient was sent home after two days.",
    "What is the capital of France?",
    "Is water wet?",
    "Write a long story about a lighthouse. " * 20,
]


def generated(model, sources, limit):
    rows = (model.generate(torch.tensor([ids]), max_new_tokens=limit)[0, 1:] for ids in sources)
    return [row.tolist() for row in rows]


def test_decoding_equals_generate_with_and_without_drafts():
    model, tokenizer = open_t5(FLAN)
    sources, end = Codec(tokenizer).encode(PROMPTS), tokenizer.eos_token_id
    expected = generated(model, sources, 16)
    network = Network(model, torch.device("cpu"), torch.float32)
    plain = write(network, sources, [None] * 4, end, 16)
    assert [row.ids for row in plain] == [[id for id in ids if id != end] for ids in expected]
    assert [row.probability > 0 for row in plain] == [end in ids for ids in expected]
    drafts = [expected[0], [*expected[1][:-1], 5, end], expected[2], None]
    drafted = write(network, sources, drafts, end, 16)
    assert [row.ids for row in drafted] == [row.ids for row in plain]
    assert [r.probability for r in drafted] == pytest.approx([r.probability for r in plain], 1e-3)


def test_the_first_t5s_layout_too():
    torch.manual_seed(0)
    sizes = {
        "vocab_size": 40,
        "d_model": 32,
        "d_kv": 8,
        "d_ff": 32,
        "num_layers": 2,
        "num_heads": 2,
    }
    model = T5ForConditionalGeneration(T5Config(**sizes, decoder_start_token_id=0)).eval()
    ids, targets = torch.randint(2, 40, (2, 9)), torch.randint(2, 40, (2, 5))
    network = Network(model, torch.device("cpu"), torch.float32)
    logits = network.decode(targets, network.encode(ids, torch.tensor([9, 9])))
    assert torch.allclose(logits, model(ids, decoder_input_ids=targets).logits, atol=1e-4)


def test_a_checkpoint_loads_by_name_and_its_nonsense_is_never_applied():
    mentions = Mentions.from_contexts(["Stało się to w 1990 "], ["r."], [" w Warszawie."])
    model = load_model(FLAN)
    assert (model.name, model.answer(mentions).confidence.tolist()) == (FLAN, [0])
    assert ModelSettings((FLAN,)).pinned().fingerprint() == ModelSettings((FLAN,)).fingerprint()


def test_the_papers_encodings():
    question, mask, abbrev = Question("to ", "b.", " szef"), *ENCODINGS.values()
    assert mask.source(question, 99) == " to <mask>b.</mask> szef"
    assert abbrev.source(question, 2) == "o <abbrev>b.</abbrev> s"
    assert [mask.target("b.", *pair) for pair in [("były", "być"), ("b.", "b.")]] == [
        " były; być",
        " b.; b.",
    ]
    assert abbrev.target("b.", "były", "być") == "były <sep> być"
    assert abbrev.target("b.", "b.", "b.") == "b."
    assert mask.parse(" były; być") == abbrev.parse("były<sep>być") == ("były", "być")
    assert mask.parse(" około") == ("około", "około")
    assert mask.parse(" wsi; wieku; wieś; wiek") == ("wsi; wieku", "wieś; wiek")
    assert mask.parse("a; b; c") is mask.parse("") is None


def test_the_fast_path_for_bytes_equals_the_tokenizer():
    tokenizer = ByT5Tokenizer()
    tokenizer.add_tokens(["<sep>"])
    texts = [" żółć 🙂 <mask>r.</mask>", "roku <sep> rok", ""]
    codec = Codec(tokenizer)
    assert codec.encode(texts) == tokenizer(texts)["input_ids"]
    assert [codec.decode(ids[:-1]) for ids in codec.encode(texts)] == texts


@pytest.mark.parametrize(
    ("short", "form", "lemma", "allowed"),
    [
        ("ł.", "łóżku", "łóżko", True),
        ("ł. szpit.", "łóżku szpitalnym", "łóżko szpitalne", True),
        ("dom.", "dom.", "dom.", True),
        ("q.", "kwintali", "kwintal", True),  # taught, though spelled otherwise
        ("ł.", "krześle", "krzesło", False),
        ("ł.", "łóżkku", "łóżkko", False),
        ("ł.", "łóżku", "łyżka", False),
        ("ł. szpit.", "łóżku", "łóżko", False),
        ("w.", "wsi; wieku", "wieś; wiek", False),
    ],
)
def test_what_can_be_an_expansion(short, form, lemma, allowed):
    assert Plausibility("pl", [("q.", "kwintal", "kwintal")]).allows(short, form, lemma) == allowed
