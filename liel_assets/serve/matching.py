"""`POST /match`: a list of names, each of which is a cell."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from liel_assets.errors import DocumentError
from liel_assets.results import LinkedDocument
from liel_assets.serve import schemas
from liel_assets.serve.jobs import MAX_MENTIONS, MENTION_SIZE, RefusalError, current_linker
from liel_assets.serve.link_requests import read_options
from liel_assets.serve.served import Served
from liel_assets.tables.wire import dump_json


@dataclass(frozen=True, slots=True)
class MatchJob:
    """The arguments of `Linker.match`, and the linker's."""

    lang: str
    names: Sequence[str | None]
    context: Sequence[str | None] | None
    options: Mapping[str, Any]
    model: str = "joint"
    release: str | None = None

    @property
    def size(self) -> int:
        """As `Job.size`."""
        texts = [*self.names, *(self.context or ())]
        return MENTION_SIZE * len(self.names) + sum(len(each or "") for each in texts)

    def matched(self, served: Served) -> list[LinkedDocument]:
        linker = current_linker(served, self.lang, self.model, self.release)
        return linker.match_cells(self.names, self.context, **self.options)

    def run(self, served: Served) -> bytes:
        """An empty name is answered by no knowledge base."""
        matches = [
            each[0].to_dict() | {"kb": each.kb, "release": each.release} for each in self.matched(served)
        ]
        return dump_json({"matches": matches})


def read_match_job(given: Any) -> MatchJob:
    if not isinstance(given, dict):
        raise DocumentError('Send one object, such as {"lang": "en", "names": ["usa", "Spain"]}.')
    if isinstance(given.get("names"), list):
        check_name_count(len(given["names"]))
    asked = schemas.MatchRequest.model_validate(given)
    return MatchJob(
        asked.lang, asked.names, asked.context, vars(read_options(given)), asked.model, asked.release
    )


def check_name_count(count: int) -> None:
    if count > MAX_MENTIONS:
        raise RefusalError(
            413,
            f"{count:,} names are over the limit of {MAX_MENTIONS:,}. Split the list, or use `liel match`.",
        )
