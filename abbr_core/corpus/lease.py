"""Keeps two runs out of one folder.

Locally the launcher holds a lock, which dies with it. Everywhere, a lease names the run that may
write: workers check it, so a job that outlives its launcher stops once another has taken over.
"""

import fcntl
import json
import os
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from abbr_core.corpus.folder import Folder, OutputError

LEASE_SECONDS = 600
LEASE, _LOCK = "_lease.json", "_lock"
_CHECK_SECONDS = 60
_DYING_SECONDS = 1


@dataclass
class Lease:
    folder: Folder
    run_id: str
    _checked: float = 0

    @contextmanager
    def held(self, *, by_this_process: bool) -> Iterator[None]:
        """Takes the lease, and renews it until the block ends. `release` gives it up."""
        with ExitStack() as stack:
            if self.folder.is_local:
                stack.enter_context(self._lock())
            self._take(by_this_process)
            if not self.folder.is_local:
                stack.enter_context(self._renewing())
            yield

    def confirm(self) -> None:
        """Raises unless this run still holds the folder."""
        lease = self._read()
        if lease.get("run_id") != self.run_id:
            raise OutputError(f"{self.folder}: this run was stopped, or another has taken over.")
        self._checked = time.time()
        if lease["expires_at"] - self._checked < LEASE_SECONDS - 2 * _CHECK_SECONDS:
            with suppress(OutputError):  # Other workers renew it too.
                self.folder.write_json(LEASE, lease | {"expires_at": time.time() + LEASE_SECONDS})

    def keep(self) -> None:
        """`confirm`, cheap enough to call for every batch."""
        if time.time() - self._checked > _CHECK_SECONDS:
            self.confirm()

    def release(self) -> None:
        if self._read().get("run_id") == self.run_id:
            self.folder.remove([LEASE])

    def _read(self) -> dict[str, Any]:
        return self.folder.read_json(LEASE, dict) or {}

    def _take(self, by_this_process: bool) -> None:
        lease = {
            "run_id": self.run_id,
            "host": socket.gethostname(),
            "pid": os.getpid() if by_this_process else None,
            "expires_at": time.time() + LEASE_SECONDS,
        }
        if self.folder.is_local:
            self.folder.write_json(LEASE, lease)
            return
        if other := self._read():
            if (left := other["expires_at"] - time.time()) > 0 and not _has_died(other):
                raise self._in_use(f"If that run has crashed, its lease ends in {left:.0f} s")
            self.folder.remove([LEASE])
        with self.folder.failing("write"), suppress(FileExistsError):
            path = self.folder.path(LEASE)
            self.folder.fs.pipe_file(path, json.dumps(lease).encode(), mode="create")
        if self._read().get("run_id") != self.run_id:
            raise self._in_use("Wait for it to end")

    @contextmanager
    def _lock(self) -> Iterator[None]:
        with self.folder.failing("write"):
            Path(self.folder.path()).mkdir(parents=True, exist_ok=True)
            file = Path(self.folder.path(_LOCK)).open("ab")  # noqa: SIM115
        with file:
            # The workers of a launcher that was just killed hold the lock a moment longer.
            deadline = time.monotonic() + _DYING_SECONDS
            while not _try_lock(file.fileno()):
                if time.monotonic() > deadline:
                    raise self._in_use("Wait for it to end")
                time.sleep(0.05)
            yield

    @contextmanager
    def _renewing(self) -> Iterator[None]:
        stop = threading.Event()

        def renew() -> None:
            while not stop.wait(_CHECK_SECONDS):
                with suppress(OutputError):
                    self.confirm()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            stop.set()

    def _in_use(self, cure: str) -> OutputError:
        return OutputError(f"{self.folder} is in use by another run. {cure}.")


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _has_died(lease: dict[str, Any]) -> bool:
    if lease["pid"] is None or lease["host"] != socket.gethostname():
        return False
    try:
        os.kill(lease["pid"], 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
