"""From a model's name (bundled, folder, URL or Hugging Face) to the model."""

import hashlib
import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path

from abbr_core.errors import UnabbrError
from abbr_core.lexicon.senses import Sense
from abbr_core.lexicon.stored import IN_MODEL, dictionaries_of
from abbr_core.models import hub
from abbr_core.models.backed import Backed
from abbr_core.models.cascade import ESCALATE_BELOW, Cascade
from abbr_core.models.protocol import Model
from abbr_core.models.storage import DESCRIPTION, ModelFolder
from abbr_core.models.vote import Vote

BUNDLED = Path(__file__).parent.parent / "bundled"

# Each module gives `load(folder: ModelFolder, device: str) -> Model`.
_MODULES = {
    "ranker": "abbr_core.ranker.model",
    "note-ranker": "abbr_core.acronyms.note_ranker",
    "uad": "abbr_core.acronyms.uad",
    "lexicon": "abbr_core.acronyms.lexicon_model",
    "bilstm": "abbr_core.discovery.bilstm",
    "encoder": "abbr_core.encoder.model",
    "seq2seq": "abbr_core.seq2seq.model",
    "vote": "abbr_core.models.vote",
}

# These have no answer for a short form that they were not taught.
_NARROW_KINDS = frozenset({"note-ranker", "uad", "bilstm"})

_loaded: dict[tuple[str, str, str], Model] = {}
_loading = threading.RLock()  # Beam's threads share one copy of each model


def bundled_names() -> list[str]:
    return sorted(path.parent.name for path in BUNDLED.glob(f"*/{DESCRIPTION}"))


def open_model(name: str) -> ModelFolder:
    """Finds a model without loading it. A bundled name wins over a folder: write `./pl` for one."""
    if name in bundled_names():
        return ModelFolder.open(BUNDLED / name)
    if "://" in name:
        return ModelFolder.open(name)
    if Path(name).exists():
        return _open_local(Path(name), Path(name).absolute().name)
    if hub.is_name(name):
        return _open_local(hub.fetch(name), name.partition("@")[0])
    raise UnabbrError(
        f"There is no model {name!r}. Give a bundled name ({', '.join(bundled_names())}), a folder "
        "that `unabbr train` wrote, a URL, or a Hugging Face name such as `owner/model`."
    )


def _open_local(path: Path, name: str) -> ModelFolder:
    if (path / DESCRIPTION).exists() or not (path / "config.json").exists():
        return ModelFolder.open(path, name)
    # A bare checkpoint is read as the PolEval winners published theirs.
    description = {"kind": "seq2seq", "language": "pl", "checkpoint": hub.checksum(path)}
    return ModelFolder(str(path), name, description)


def load_model(name: str, device: str = "auto") -> Model:
    """Loads a model once for each process. torch is imported only by the kinds that need it."""
    folder = open_model(name)
    key = (folder.name, folder.fingerprint, device)
    with _loading:
        if key not in _loaded:
            _loaded[key] = load_folder(folder, device)
        return _loaded[key]


def load_folder(folder: ModelFolder, device: str = "auto") -> Model:
    """Loads a model that this process need not keep."""
    if folder.kind not in _MODULES:
        raise UnabbrError(f"{folder.name} is of the unknown kind {folder.kind!r}. Upgrade unabbr.")
    model: Model = import_module(_MODULES[folder.kind]).load(folder, device)
    return model


def dictionaries_behind(name: str) -> list[list[Sense]]:
    """Those from which `synth` made a model's examples."""
    folder = open_model(name)
    return dictionaries_of(folder.read_table(IN_MODEL)) if IN_MODEL in folder.files else []


def fingerprint_of(name: str) -> str:
    """Of the content of a model, and of the models that it loads."""
    folder = open_model(name)
    parts = [folder.fingerprint, *map(fingerprint_of, folder.description.get("requires", []))]
    return hashlib.sha256("".join(parts).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class ModelSettings:
    """What the model options say. Picklable, so that each worker loads the models itself."""

    models: tuple[str, ...] = ("pl",)
    """Several vote."""
    escalate_to: tuple[str, ...] = ()
    escalate_below: float = ESCALATE_BELOW
    vote: str = "majority"
    """Or `average`."""
    device: str = "auto"
    """Or `cpu`, `cuda`, `cuda:N`."""

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.models, *self.escalate_to)

    def language(self) -> str:
        """The one language of all the models, found without loading them."""
        languages = {name: open_model(name).language for name in self.names}
        if len(set(languages.values())) != 1:
            listed = ", ".join(f"{name} ({code})" for name, code in languages.items())
            raise UnabbrError(f"Models that work together need one language, but got: {listed}.")
        return languages[self.models[0]]

    def fingerprint(self) -> str:
        """Of all that decides the answers: not the device, nor where the models lie."""
        stages = [list(map(fingerprint_of, names)) for names in (self.models, self.escalate_to)]
        threshold = self.escalate_below if self.escalate_to else None
        rule = self.vote if max(map(len, stages)) > 1 else None
        return hashlib.sha256(json.dumps([stages, threshold, rule]).encode()).hexdigest()[:16]

    def load(self) -> Model:
        self.language()
        if self.device not in ("auto", "cpu"):
            # Even where no model here would use it, asking for a missing GPU is an error.
            import_module("abbr_core.models.devices").pick_device(self.device)
        first = self._voting(self.models)
        if not self.escalate_to:
            return first
        return Cascade(first, self._voting(self.escalate_to), self.escalate_below)

    def load_for_running_text(self) -> Model:
        """With the language's bundled ranker for the short forms that narrow models do not know."""
        model, bundled = self.load(), self.language()
        is_narrow = all(open_model(name).kind in _NARROW_KINDS for name in self.names)
        if is_narrow and open_model(bundled).kind == "ranker":
            return Backed(model, load_model(bundled))
        return model

    def _voting(self, names: tuple[str, ...]) -> Model:
        members = [load_model(name, self.device) for name in names]
        return members[0] if len(members) == 1 else Vote(members, self.vote)

    def pinned(self) -> ModelSettings:
        """With absolute folders, and hub names fixed to today's revision: the same everywhere."""
        return self.relocated({name: pinned_name(name) for name in self.names})

    def local_folders(self) -> list[str]:
        """The names that are folders on this machine, which remote workers must be sent."""
        return [name for name in dict.fromkeys(self.names) if _is_local(name)]

    def needs(self) -> list[str]:
        """Every other name that loading opens: required models, and base checkpoints."""
        return list(dict.fromkeys(need for name in self.names for need in _needs(name)))

    def relocated(self, places: Mapping[str, str]) -> ModelSettings:
        """With some names replaced. A copy keeps its last path segment: provenance shows that."""
        return replace(
            self,
            models=tuple(places.get(name, name) for name in self.models),
            escalate_to=tuple(places.get(name, name) for name in self.escalate_to),
        )


def _needs(name: str) -> list[str]:
    description = open_model(name).description
    required = description.get("requires", [])
    indirect = [need for other in required for need in _needs(other)]
    return [*required, *indirect, *description.get("checkpoints", [])]


def _is_local(name: str) -> bool:
    return name not in bundled_names() and "://" not in name and Path(name).exists()


def pinned_name(name: str) -> str:
    if _is_local(name):
        return str(Path(name).absolute())
    return hub.pin(name) if hub.is_name(name) else name
