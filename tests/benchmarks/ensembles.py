"""Measures the transformer models against transformers' `generate`. See docs/ensembles.md."""

import argparse
import statistics
import sys
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import torch
from transformers import ByT5Tokenizer, T5Config, T5ForConditionalGeneration

from abbr_core.evaluation.label_style import LabelStyle
from abbr_core.evaluation.poleval import read_pairs, read_questions, write_pairs
from abbr_core.evaluation.predict import as_poleval, best_pairs, predict
from abbr_core.evaluation.scores import poleval_score
from abbr_core.models.devices import best_dtype, pick_device
from abbr_core.models.loading import load_model, open_model
from abbr_core.models.vote import Vote, ballots_of, elect
from abbr_core.seq2seq.encodings import ENCODINGS
from abbr_core.seq2seq.model import Layout, open_t5
from abbr_core.text.mentions import Mentions

BYT5_BASE = {
    "vocab_size": 384, "d_model": 1536, "d_ff": 3968, "d_kv": 64, "num_heads": 12,
    "num_layers": 18, "num_decoder_layers": 6, "feed_forward_proj": "gated-gelu",
    "decoder_start_token_id": 0, "tie_word_embeddings": False,
}  # fmt: skip


class Bench:
    def __init__(self, options):
        self.options, self.device = options, pick_device(options.device)
        rows = slice(options.rows)
        self.questions = read_questions(str(options.questions / "in.tsv"))[rows]
        self.expected = read_pairs(str(options.questions / "expected.tsv"))[rows]
        self.mentions = Mentions.from_contexts(*zip(*self.questions, strict=True))
        self.on_gpu = self.device.type == "cuda"
        self.unit = "second" if self.on_gpu else "CPU-second"
        print("Device:", torch.cuda.get_device_name(self.device) if self.on_gpu else "CPU")

    def timed(self, work):
        """CPU time on CPU; on a GPU, wall time."""
        clock = time.perf_counter if self.on_gpu else time.process_time
        started, result = clock(), work()
        if self.on_gpu:
            torch.cuda.synchronize(self.device)
        return result, clock() - started

    def report(self, name, pairs, seconds):
        score = poleval_score(as_poleval(pairs), self.expected)
        print(
            f"{name}: {len(pairs) / seconds:.1f} mentions a {self.unit}, score {score:.2f}",
            flush=True,
        )

    def answer(self, model):
        return best_pairs(model.answer(self.mentions), self.mentions)

    def accurate(self):
        """A whole model against one ByT5-base, with random weights and true output lengths."""
        model, loading = self.timed(lambda: load_model(self.options.model, self.options.device))
        votes = Counter()

        def answer(mentions):
            answers = model.answer(mentions)
            votes.update(answers.votes["model"].to_pylist())
            return answers

        counting = SimpleNamespace(language=model.language, answer=answer)
        pairs, seconds = self.timed(lambda: predict(counting, self.questions))
        style = LabelStyle.of_models([self.options.model])
        pairs = style.apply(self.mentions.short.to_pylist(), pairs)
        print("Votes cast:", dict(votes))
        if self.options.output:
            write_pairs(self.options.output, as_poleval(pairs))
        self.report(f"{model.name} (loaded in {loading:.0f} s)", pairs, seconds)
        with torch.device("meta"):
            byt5 = T5ForConditionalGeneration(T5Config.from_dict(BYT5_BASE))
        byt5 = byt5.to_empty(device=self.device).eval().requires_grad_(False)
        for weight in byt5.parameters():
            weight.uniform_(-0.02, 0.02)
        for dtype in dict.fromkeys([torch.float32, best_dtype(self.device)]):
            rate = self._byt5_rate(byt5.to(dtype))
            ratio = len(pairs) / seconds / rate
            print(f"ByT5-base, generate, {dtype}: {rate:.2f} a {self.unit}; ratio {ratio:.0f}x")

    def _byt5_rate(self, model):
        encoding, tokenizer = ENCODINGS["mask"], ByT5Tokenizer()
        count = 256 if self.on_gpu else 8
        rows = range(0, len(self.questions), max(len(self.questions) // count, 1))[:count]
        sources = [encoding.source(self.questions[row], Layout().context) for row in rows]
        targets = [encoding.target(self.questions[row].short, *self.expected[row]) for row in rows]
        length = round(statistics.mean(map(len, tokenizer(targets)["input_ids"])))

        def generate(texts, length):
            inputs = tokenizer(texts, padding=True, return_tensors="pt").to(self.device)
            model.generate(**inputs, min_new_tokens=length, max_new_tokens=length, do_sample=False)

        generate(["warm up"], 2)
        return len(sources) / self.timed(lambda: generate(sources, length))[1]

    def vote(self):
        """A stored vote of seq2seq members against batched `generate` for each, then a vote."""
        vote = load_model(self.options.model, self.options.device)
        assert isinstance(vote, Vote), "Give a model from `train --kind seq2seq --set seeds=5`."
        self.answer(vote)  # both sides then find the words' checks cached, and the kernels ready
        ours, seconds = self.timed(lambda: self.answer(vote))
        self.report("unabbr", ours, seconds)
        folder, agrees = open_model(self.options.model), True
        checkpoints = [open_t5(str(folder.local_path / m)) for m in folder.description["members"]]
        for dtype in dict.fromkeys([torch.float32, best_dtype(self.device)]):
            for model, _ in checkpoints:
                model.to(self.device, dtype)
            theirs, their_seconds = self.timed(lambda: self._plain_vote(vote, checkpoints))
            self.report(f"generate, {dtype}", theirs, their_seconds)
            same = statistics.mean(a == b for a, b in zip(ours, theirs, strict=True))
            print(f"  ratio {their_seconds / seconds:.1f}x, {same:.2%} the same answers")
            agrees &= dtype != torch.float32 or same >= 0.995
        if not agrees:
            sys.exit("Fewer than 99.5% of the answers are the same as `generate` gives.")

    def _plain_vote(self, vote, checkpoints):
        ballots = [
            ballots_of(
                member.answers_from(self.mentions, list(self._generate(member, *checkpoint)))
            )
            for member, checkpoint in zip(vote.members, checkpoints, strict=True)
        ]
        winners = [elect([*filter(None, cast)], vote.rule) for cast in zip(*ballots, strict=True)]
        return [
            winner[:2] if winner else (question.short, question.short)
            for winner, question in zip(winners, self.questions, strict=True)
        ]

    def _generate(self, member, model, tokenizer):
        layout, size = member.layout, 256 if self.on_gpu else 64
        sources = [member.encoding.source(question, layout.context) for question in self.questions]
        for start in range(0, len(sources), size):
            inputs = tokenizer(sources[start : start + size], padding=True, return_tensors="pt")
            result = model.generate(
                **inputs.to(self.device),
                max_new_tokens=layout.max_output,
                do_sample=False,
                return_dict_in_generate=True,
                output_logits=True,
            )
            ids = result.sequences[:, 1:]
            scores = torch.stack(result.logits, 1).float().log_softmax(-1).max(-1).values
            ended = (ids == tokenizer.eos_token_id).any(1)
            probabilities = (scores * (ids != tokenizer.pad_token_id)).sum(1).exp() * ended
            texts = tokenizer.batch_decode(ids, skip_special_tokens=True)
            yield from zip(texts, probabilities.tolist(), strict=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["accurate", "vote"])
    parser.add_argument("questions", type=Path, help="a folder with in.tsv and expected.tsv")
    parser.add_argument("--model", default="pl-accurate")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rows", type=int, help="only the first so many")
    parser.add_argument("--output", help="for `accurate`: a file for its answers")
    options = parser.parse_args()
    getattr(Bench(options), options.benchmark)()


if __name__ == "__main__":
    main()
