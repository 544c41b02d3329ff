"""A rules file that is saved at each change, with undo."""

import os
import threading
from collections.abc import Callable
from pathlib import Path

from abbr_core.corpus.files import is_local, locate, shown
from abbr_core.errors import UnabbrError
from abbr_core.lexicon.rules import Rules, parse_rules, read_rules

RULES_FILE = "rules.json"


class RuleBook:
    """The file is read again before each change, so that edits made elsewhere are kept."""

    def __init__(self, location: str) -> None:
        self.location = location
        self._history: list[tuple[Rules, Rules]] = []
        self._changing = threading.Lock()
        self.read()

    def read(self) -> Rules:
        fs, path = locate(self.location)
        return read_rules(self.location) if fs.exists(path) else Rules()

    def add(self, short: str, sense: str, to: str | None) -> None:
        self._change(lambda rules: rules.with_rule(short, sense, to))

    def remove(self, name: str) -> None:
        self._change(lambda rules: Rules(rule for rule in rules.rules if rule.name != name))

    def merge(self, text: str) -> None:
        """Adds an exported file's rules. They replace ours where both speak of one sense."""
        imported = parse_rules(text.removeprefix("\ufeff"), "The imported file")
        self._change(lambda rules: rules.with_rules(imported.rules))

    def undo(self) -> None:
        """Takes back the last change; past those of this sitting, the last rule."""
        with self._changing:
            rules = self.read()
            if self._history and self._history[-1][1].rules == rules.rules:
                self._save(self._history[-1][0])
                self._history.pop()
            else:
                self._history.clear()
                self._save(Rules(rules.rules[:-1]))

    @property
    def can_undo(self) -> bool:
        return bool(self._history or self.read())

    def _change(self, change: Callable[[Rules], Rules]) -> None:
        with self._changing:
            before = self.read()
            # What is saved must load again.
            after = parse_rules(change(before).to_json(), "The rules")
            self._save(after)
            self._history.append((before, after))

    def _save(self, rules: Rules) -> None:
        fs, path = locate(self.location)
        content = rules.to_json().encode()
        try:
            if is_local(self.location):
                target = Path(path).resolve()
                draft = target.with_name(f".{target.name}.{os.getpid()}")
                draft.write_bytes(content)
                draft.replace(target)
            else:
                fs.pipe_file(path, content)
        except OSError as error:
            raise UnabbrError(
                f"Cannot write {shown(self.location)} ({error.strerror}), so the rules are "
                "unchanged. Start again with --rules and a file that you may write."
            ) from error
