"""The failures that a reader is told of. Each message names the cause and what to do."""

from pathlib import Path

from di_desktop.domain.messages import Message, msg

NO_HAND = msg("No hand was found. Bone age needs a flat PA radiograph of a whole hand with its wrist.")
"""The refusal of an image that shows another body part, or none."""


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


def damaged_model(path: Path) -> ModelError:
    return ModelError(msg("The model file {path} is missing or damaged. Install the program again.", path=path))
