import selectors
import socket
from types import SimpleNamespace

import huggingface_hub
import pytest

from abbr_core.errors import UnabbrError
from abbr_core.models import hub
from abbr_core.models.loading import load_model


@pytest.fixture
def pickled_repository(tmp_path, monkeypatch):
    """A hub whose main branch has no safetensors, with the given authors' pull requests."""

    def snapshot_download(repository, revision, **patterns):
        folder = tmp_path / (revision or "main").replace("/", "-")
        folder.mkdir(exist_ok=True)
        for name in ["config.json", *(["model.safetensors"] if revision else [])]:
            (folder / name).write_text("{}")
        return str(folder)

    def offer(*authors):
        offers = [SimpleNamespace(author=name, git_reference=f"refs/pr/{name}") for name in authors]
        monkeypatch.setattr(huggingface_hub, "get_repo_discussions", lambda *_, **__: offers)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    return offer


def test_the_hubs_own_conversion_stands_in_for_a_pickle(pickled_repository):
    pickled_repository("stranger", "SFconvertbot")
    assert hub.pin("owner/converted") == "owner/converted@refs-pr-SFconvertbot"


def test_a_pickle_is_refused_with_the_cure(pickled_repository):
    pickled_repository("stranger")
    with pytest.raises(UnabbrError, match=r"never unpickles.*save_pretrained"):
        load_model("owner/pickled")


def test_a_timeout_of_decades_is_cut_to_one_that_the_client_can_wait(monkeypatch, tmp_path):
    def snapshot_download(*_, **__):
        ready, other = socket.socketpair()
        with selectors.DefaultSelector() as selector, ready, other:
            selector.register(ready, selectors.EVENT_WRITE)
            selector.select(huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT)
        return str(tmp_path)

    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", snapshot_download)
    assert hub.fetch("owner/behind-a-mirror") == tmp_path
