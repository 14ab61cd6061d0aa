"""The sessions that the server holds."""

import secrets
from dataclasses import dataclass, field
from typing import Any

from tdgame.session.recording import Recorder
from tdgame.session.session import Session

MAX_SESSIONS = 64


@dataclass
class ServedSession:
    """A session, as pages know it."""

    session: Session
    opponent: str  # as it was chosen
    id: str = field(default_factory=lambda: secrets.token_urlsafe(9))
    version: int = 0  # counts the changes, so that a page that is behind cannot make one
    last_change: Any = None  # its request, which a page repeats if the answer is lost
    recorder: Recorder | None = None


class Sessions:
    """When full, it forgets the session that has been idle longest, which a page can replay."""

    def __init__(self) -> None:
        self._held: dict[str, ServedSession] = {}  # the longest idle first

    def add(self, served: ServedSession) -> None:
        if len(self._held) >= MAX_SESSIONS:
            # One that nobody has played in goes before any that somebody has.
            del self._held[min(self._held.values(), key=lambda old: old.version > 0).id]
        self._held[served.id] = served

    def find(self, id: str) -> ServedSession | None:
        if id in self._held:
            self._held[id] = self._held.pop(id)
        return self._held.get(id)
