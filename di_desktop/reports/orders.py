"""Takes the orders out of a signed report's warnings.

A warning tells the radiologist what to do, and whoever reads the signed report can do none of it. Warnings are stored
with a reading, in the words of the release that made them, so an order is known by its grammar and not from a list.
"""

import re
from collections.abc import Callable

from di_desktop.domain.messages import Message

_VERBS = (
    "Add|Ask|Check|Choose|Close|Confirm|Convert|Copy|Correct|Enter|Exclude|Export|Give|Install|Measure|Mount|Move|Open"
    "|Place|Read|Repeat|Split|Unpack|Use"
)
_ORDER = re.compile(rf"(?<=\.) (?:{_VERBS}) .*?\.(?= [A-Z]|$)|(?<=。)[^。]*(?<!申)请[^。]*。")
"""An order is a later sentence that starts with an imperative or, in Chinese, says "please"."""


class _Statement(Message):
    def render(self, look_up: Callable[[str], str] = str) -> str:
        return super().render(lambda template: _ORDER.sub("", look_up(template)))


def without_orders(message: Message) -> Message:
    """Returns the message with its statements alone. Text that it quotes stays whole."""
    statement = _Statement(message.template, message.values)
    return message if str(statement) == str(message) else statement
