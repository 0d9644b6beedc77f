"""The errors that users see."""


class LielError(Exception):
    """A problem that the user can fix. The message names the cause and says what to do."""


class DocumentError(LielError, ValueError):
    """One document is malformed; others in the same run may be fine."""
