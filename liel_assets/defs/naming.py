"""The names that Dagster knows liel's assets, jobs and options by."""

import re
from dataclasses import dataclass

import dagster as dg

LANGUAGE_TAG = "liel/language"


def flag_tag(flag: str) -> str:
    """The run tag that, set to "true", does what the option of `liel build` does."""
    return f"liel/{flag}"


@dataclass(frozen=True)
class Names:
    prefix: tuple[str, ...] = ()

    def asset_key(self, key: str) -> dg.AssetKey:
        return dg.AssetKey([*self.prefix, *key.split("/")])

    def group(self, lang: str) -> str:
        return self._join(lang)

    def op(self, key: str) -> str:
        return self._join(key.replace("/", "__"))

    def job(self, name: str) -> str:
        """Also names schedules and sensors."""
        return self._join("liel", name)

    def _join(self, *parts: str) -> str:
        return re.sub(r"[^A-Za-z0-9_]", "_", "_".join((*self.prefix, *parts)))
