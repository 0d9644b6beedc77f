"""The status and the cause that each kind of error is answered with."""

from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from liel_assets.errors import DocumentError, LielError
from liel_assets.options import OptionError
from liel_assets.serve.jobs import RefusalError

REFUSED = (RefusalError, LielError, ValidationError, RequestValidationError)


def refusal_of(error: Exception) -> RefusalError:
    match error:
        case RefusalError():
            return error
        case ValidationError() | RequestValidationError():
            faults = (f"'{_field(each['loc'])}': {each['msg']}." for each in error.errors()[:10])
            return RefusalError(422, " ".join(faults))
        case OptionError():
            return RefusalError(422, f"'{error.name}' {error.problem}")
        case DocumentError():
            return RefusalError(422, str(error))
    return RefusalError(503, str(error))  # the request is sound, but the knowledge base cannot be opened


def _field(path: tuple[int | str, ...]) -> str:
    """The last name on the way to a wrong value, which may be an item of a list."""
    return next((step for step in reversed(path) if isinstance(step, str)), "body")
