"""The failures that a reader is told of. Each message names the cause and what to do."""

from di_desktop.domain.messages import Message


class ProductError(Exception):
    def __init__(self, message: Message) -> None:
        super().__init__(message)
        self.message = message


class RefusedError(ProductError):
    """This image gets no bone age."""


class NeedsInputError(ProductError):
    """This image gets a bone age once the reader has answered a question."""


class ModelError(ProductError):
    """The weights or the fits are missing, damaged or do not belong together."""
