"""Rebuilds the form network: `python -m abbr_core.training.forms DATA infra/terse-notes`."""

import logging
import sys
from pathlib import Path

import torch

from abbr_core.forms.bundled import WEIGHTS_FILE, save_network
from abbr_core.training.forms.fitting import fit
from abbr_core.training.forms.sources import lessons_from

_STEPS = 22_000

logging.basicConfig(level=logging.INFO)
torch.set_flush_denormal(True)
_lessons = lessons_from(*map(Path, sys.argv[1:3]))
for _weights in fit(_lessons, _STEPS):
    save_network(_weights, _lessons.vocabulary, WEIGHTS_FILE)
