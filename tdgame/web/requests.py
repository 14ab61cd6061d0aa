"""Reads a request's JSON, and refuses what has the wrong type."""

import json
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect, Request

from tdgame.core.errors import InputError

T = TypeVar("T")
Json = dict[str, Any]


async def read_body(request: Request) -> Json:
    try:
        return read_object(await request.body())
    except ClientDisconnect:
        raise InputError("The request was cut short.") from None


def read_object(text: str | bytes) -> Json:
    try:
        found = json.loads(text)
    except (ValueError, RecursionError):
        found = None
    if not isinstance(found, dict):
        raise InputError("Send a JSON object.")
    return found


def required(body: Json, key: str, kind: type[T]) -> T:
    value = body.get(key)
    if type(value) is not kind:
        raise InputError(f"{key} must be of type {kind.__name__}.")
    return value


def optional(body: Json, key: str, kind: type[T]) -> T | None:
    return None if body.get(key) is None else required(body, key, kind)


def numbered(items: list[T], body: Json, key: str, first: int = 0) -> T:
    """Return the item that the request gives the number of."""
    if not 0 <= (index := required(body, key, int) - first) < len(items):
        raise InputError(f"There is no {key} {index + first}.")
    return items[index]


def read_steps(steps: Any) -> list[int]:
    if not isinstance(steps, list) or any(type(action) is not int for action in steps):
        raise InputError("steps must be a list of whole numbers.")
    return steps
