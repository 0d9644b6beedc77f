"""The body of `POST /link`: one document, or a list of them."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

from liel_assets.errors import DocumentError
from liel_assets.options import LinkOptions, OptionError, among, options_of
from liel_assets.serve import schemas
from liel_assets.serve.jobs import (
    MAX_DOCUMENTS,
    MAX_TOP,
    MENTION_SIZE,
    Job,
    RefusalError,
    check_mention_count,
    run_together,
)
from liel_assets.serve.refusals import REFUSED, refusal_of
from liel_assets.serve.served import Served
from liel_assets.tables.wire import checked_document, dump_json

_SETTINGS = {*schemas.LinkRequest.model_fields, *options_of(LinkOptions)} - {"id", "text", "mentions"}


def read_job(given: Any) -> Job:
    if not isinstance(given, dict):
        raise DocumentError('Send one object, such as {"lang": "en", "text": "..."}, or a list of them.')
    asked = schemas.LinkRequest.model_validate(given)
    check_mention_count(_mention_count(given))
    document = checked_document({name: value for name, value in given.items() if name not in _SETTINGS})
    return Job(asked.lang, asked.model, vars(read_options(given)), document, release=asked.release)


def read_options(given: Mapping[str, Any]) -> LinkOptions:
    options = LinkOptions(**among(LinkOptions, given))
    if options.top > MAX_TOP:
        raise OptionError("top", f"must be at most {MAX_TOP}.")
    return options


def checked_size(requests: Sequence[Any]) -> int:
    """The work of a list, counted as `Job.size` is. The limits hold for the list as a whole."""
    if len(requests) > MAX_DOCUMENTS:
        raise RefusalError(
            413, f"{len(requests):,} documents are over the limit of {MAX_DOCUMENTS:,}. Split the list."
        )
    documents = [each for each in requests if isinstance(each, dict)]
    check_mention_count(mentions := sum(map(_mention_count, documents)))
    characters = sum(len(each["text"]) for each in documents if isinstance(each.get("text"), str))
    return characters + MENTION_SIZE * (len(requests) + mentions)


def _mention_count(given: Mapping[str, Any]) -> int:
    spans = given.get("mentions", given.get("spans"))
    return len(spans) if isinstance(spans, list) else 0


def answer_each(requests: Sequence[Any], served: Served) -> bytes:
    """A JSON list of what each request would get by itself, or of its error."""
    replies: dict[int, bytes] = {}
    groups: defaultdict[Hashable, dict[int, Job]] = defaultdict(dict)
    for place, given in enumerate(requests):
        try:
            job = read_job(given)
        except REFUSED as error:
            replies[place] = _error_record(given, error)
        else:
            groups[job.settings][place] = job
    for jobs in groups.values():
        try:
            replies.update(zip(jobs, run_together(served, list(jobs.values())), strict=True))
        except REFUSED as error:
            replies |= {place: _error_record(requests[place], error) for place in jobs}
    return b"[" + b", ".join(replies[place] for place in range(len(requests))) + b"]"


def _error_record(given: Any, error: Exception) -> bytes:
    id, refusal = given.get("id") if isinstance(given, dict) else None, refusal_of(error)
    return dump_json(
        {"id": id if isinstance(id, str | int) else None, "error": refusal.cause, "status": refusal.status}
    )
