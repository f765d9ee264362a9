"""Lets a front end hear what the service has done."""

from collections.abc import Callable
from typing import Generic, ParamSpec

Arguments = ParamSpec("Arguments")


class Event(Generic[Arguments]):
    """Calls its subscribers on the thread that emits it, so they must return quickly."""

    def __init__(self) -> None:
        self._subscribers: list[Callable[Arguments, object]] = []

    def subscribe(self, subscriber: Callable[Arguments, object]) -> None:
        self._subscribers.append(subscriber)

    def emit(self, *arguments: Arguments.args, **keywords: Arguments.kwargs) -> None:
        for subscriber in self._subscribers:
            subscriber(*arguments, **keywords)
