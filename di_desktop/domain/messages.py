"""Sentences for the reader, kept untranslated until an output chooses its language."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Message:
    template: str
    values: "tuple[tuple[str, str | Message], ...]" = ()

    def render(self, look_up: Callable[[str], str] = str) -> str:
        values = {name: value if isinstance(value, str) else value.render(look_up) for name, value in self.values}
        return look_up(self.template).format_map(values)

    def __str__(self) -> str:
        return self.render()


def msg(template: str, /, **values: object) -> Message:
    """`template` must be a literal with plain `{name}` fields: the translation check collects it from the source."""
    return Message(
        template, tuple((name, value if isinstance(value, Message) else str(value)) for name, value in values.items())
    )
