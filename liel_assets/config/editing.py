"""Recording languages and their sources in liel.toml, keeping everything else that the user wrote."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

import tomlkit
from filelock import FileLock
from tomlkit.items import InlineTable, Item, Table

from liel_assets.config.reading import FORMAT, parse_config, read_config_text
from liel_assets.store.folders import write_atomically
from liel_assets.store.home import Home

Changes = Mapping[str, Mapping[str, Any] | None]
"""For each language, the keys to set. None removes a key, or the language."""

NEW_FILE = f"""\
# liel's configuration. Paths are relative to this file.
format = {FORMAT}

# These are the defaults.
# train_on = "en"         # the language that weights are trained on
# cron = "0 3 * * *"      # when the schedule, once turned on, looks for new dumps (UTC)
"""


@dataclass(frozen=True)
class Edit:
    """A change that was made to the file. `before` is None if there was no file."""

    home: Home
    changes: Changes
    before: str | None
    after: str

    def undo(self, langs: Collection[str]) -> None:
        """Put these languages back as they were."""
        if not langs:
            return
        original = self.before or NEW_FILE
        kept = {lang: keys for lang, keys in self.changes.items() if lang not in langs}
        with _lock(self.home):
            current = read_config_text(self.home)
            if current != self.after:  # someone else has edited it since
                _write(self.home, _apply(current, self._inverse(original, langs)))
            elif self.before is None and not kept:
                self.home.config_file.unlink()
            elif (restored := _apply(original, kept)) != current:
                _write(self.home, restored)

    def _inverse(self, original: str, langs: Collection[str]) -> Changes:
        earlier = tomlkit.parse(original.removeprefix("\ufeff")).unwrap().get("languages", {})
        return {
            lang: {key: earlier[lang].get(key) for key in keys or {}} if lang in earlier else None
            for lang, keys in self.changes.items()
            if lang in langs
        }


def record(home: Home, changes: Changes) -> Edit:
    """Apply `changes`, creating the file if need be. A file that is not valid is left as it is."""
    home.root.mkdir(parents=True, exist_ok=True)
    with _lock(home):
        before = read_config_text(home) if home.config_file.exists() else None
        parse_config(home, before or NEW_FILE)
        after = _apply(before or NEW_FILE, changes)
        if after != before:
            parse_config(home, after)
            _write(home, after)
    return Edit(home, changes, before, after)


def record_contact(home: Home, contact: str) -> None:
    """Set `contact` at the top of the file, which must not have it yet."""
    with _lock(home):
        text = read_config_text(home)
        mark, newline = "\ufeff" * text.startswith("\ufeff"), "\r\n" if "\r\n" in text else "\n"
        line = tomlkit.dumps({"contact": contact}).replace("\n", newline)
        if parse_config(home, text).contact is None:
            _write(home, mark + line + text.removeprefix(mark))


def _lock(home: Home) -> FileLock:
    return FileLock(home.locks / "liel.toml.lock")


def _write(home: Home, text: str) -> None:
    write_atomically(home.config_file.resolve(), text, durable=True)


def _apply(text: str, changes: Changes) -> str:
    plain = text.removeprefix("\ufeff").replace("\r\n", "\n")
    document = tomlkit.parse(plain)
    for lang, keys in changes.items():
        if "languages" not in document:
            document["languages"] = tomlkit.table(is_super_table=True)
        languages: Any = document["languages"]
        if keys is None:
            languages.pop(lang, None)
        elif lang in languages:
            for key, value in keys.items():
                _set(languages[lang], key, value)
        else:
            table = tomlkit.inline_table() if isinstance(languages, InlineTable) else tomlkit.table()
            table.update({key: value for key, value in keys.items() if value is not None})
            languages[lang] = table
    edited = document.as_string()
    if edited == plain:
        return text
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    return mark + (edited.replace("\n", "\r\n") if "\r\n" in text else edited)


def _set(table: Any, key: str, value: Any) -> None:
    if value is not None:
        if table.get(key) != value:
            table[key] = value
    elif key in table:
        item = table.item(key) if isinstance(table, Table) else None
        comment = item.trivia.comment if isinstance(item, Item) else ""
        del table[key]
        if comment:
            table.add(tomlkit.comment(comment.lstrip("# ")))
