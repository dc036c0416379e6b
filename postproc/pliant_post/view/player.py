"""Obeys the pages, advances the source in step with the clock, and posts what there is to see."""

import math
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue
from time import monotonic
from typing import NoReturn

from pliant_post.errors import Failure
from pliant_post.results import Numbers
from pliant_post.view.board import MOST_STATES, Board, Message
from pliant_post.view.page_commands import Command
from pliant_post.view.scenery import Palette, Scenery
from pliant_post.view.source import Source

REFRESH = 0.5  # seconds between looks for new frames
CATCH_UP = 0.1  # seconds: time that is lost beyond this is never made up


class Restart(Exception):
    """Ends the wait for a step, however long that would take."""


@dataclass
class Settings:
    """All pages share them."""

    field: str
    speed: float  # the scene's time over the clock's
    is_paused: bool
    up: Numbers | None


class Player:
    """Other threads only put commands in the inbox."""

    def __init__(self, source: Source, settings: Settings) -> None:
        self.source, self.settings = source, settings
        self.inbox: SimpleQueue[Command] = SimpleQueue()
        self.board = Board()
        self.pages: set[object] = set()
        self.pull: Command | None = None
        self.steps_asked = 0
        self.frame_asked: int | None = None
        self.wants_restart = self.wants_more = self.is_stale = False
        self.activity: str | None = None
        self.failure: str | None = None
        self.due = self.refreshed = monotonic()
        self.set_scene(0)
        self.show()
        self.post_status()
        source.meanwhile = self.meanwhile

    def set_scene(self, serial: int) -> None:
        self.scenery = Scenery(self.source, serial, self.settings.up)
        self.palette: Palette | None = None
        self.board.post(self.scenery.scene())

    def show(self, stamp: float | None = None) -> None:
        """The stamp is the page's own, of the pull that led to this state."""
        if self.settings.field not in self.source.fields:  # as in a scene that has been edited
            self.settings.field = "none"
        source, field = self.source, self.settings.field
        self.is_stale = False
        if source.cast is not self.scenery.cast:
            self.set_scene(self.scenery.serial + 1)
        if self.palette is None or self.palette.field != field:
            self.palette = Palette(field, source.samples(field))
        frame = source.frame(field, self.scenery.pixel)
        facts = {"time": source.time, "step": source.step, "stamp": stamp}
        self.board.post(self.scenery.state(frame, self.palette, facts))

    def phase(self) -> str:
        if self.failure is not None:
            return "failed"
        if self.activity == "loading":
            return "loading"
        if self.settings.is_paused:
            return "pausing" if self.activity else "paused"
        return (None if self.pull else self.source.halt()) or "running"

    def post_status(self) -> None:
        settings, last = self.settings, self.board.messages.get("status")
        facts = {
            "name": self.source.path.resolve().name,
            "isLive": self.source.is_live,
            "phase": self.phase(),
            "failure": self.failure,
            "field": settings.field,
            "fields": self.source.fields,
            "speed": settings.speed if settings.speed < math.inf else None,
            **self.source.facts(),
        }
        if last is None or facts != last.facts:
            self.board.post(Message("status", facts))

    def obey(self, command: Command) -> None:
        settings, values = self.settings, command.values
        match command.name:
            case "join":
                self.pages.add(command.page)
            case "pull" if self.source.is_live:
                self.pull = command
            case "release" | "leave" if self.pull and self.pull.page is command.page:
                self.pull = None
            case "play":
                self.wants_more = self.source.halt() == "ended"
                settings.is_paused = False
            case "pause":
                settings.is_paused = True
            case "step":
                settings.is_paused = True
                self.steps_asked += 1
            case "restart":
                self.wants_restart = True
            case "seek" if not self.source.is_live:
                settings.is_paused = True
                self.frame_asked = values["frame"]
            case "colour" if values["field"] in ("none", *self.source.fields):
                settings.field, self.is_stale = values["field"], True
            case "speed":
                settings.speed, self.due = values["ratio"] or math.inf, monotonic()
        if command.name == "leave":
            self.pages.discard(command.page)

    def listen(self, seconds: float) -> None:
        """Waits at most so long for a command, and obeys all that have come."""
        with suppress(Empty):
            self.obey(self.inbox.get(timeout=max(seconds, 0)))
            while True:
                self.obey(self.inbox.get_nowait())

    def meanwhile(self) -> None:
        self.listen(0)
        self.post_status()
        if self.wants_restart:
            raise Restart

    def restart(self) -> None:
        self.wants_restart = self.wants_more = False
        self.failure = self.pull = self.palette = None
        self.activity, self.steps_asked = "loading", 0
        self.post_status()
        self.source.restart()
        self.due = monotonic()
        self.show()

    def advance(self, span: float) -> None:
        self.activity, asked = "stepping", self.pull
        self.source.advance(span, self.scenery.pull(asked.values) if asked else None)
        self.show(asked.values["stamp"] if asked else None)

    def keep_time(self) -> None:
        """A step begins no sooner than the clock reaches the time that it begins at."""
        now, start, speed = monotonic(), self.source.time, self.settings.speed
        due = self.due if now - self.due < CATCH_UP else now
        self.advance(speed * (now - due + 1 / MOST_STATES))
        self.due = due + max((self.source.time - start) / speed, 1 / MOST_STATES)

    def is_running(self) -> bool:
        return bool(self.pages) and self.phase() == "running"

    def act(self) -> None:
        source = self.source
        if self.wants_restart:
            self.restart()
        if self.frame_asked is not None:
            source.seek(self.frame_asked)
            self.frame_asked, self.failure, self.is_stale = None, None, True
        if monotonic() > self.refreshed + REFRESH:
            if source.refresh():
                self.failure, self.is_stale = None, True
            self.refreshed = monotonic()
        if self.failure is not None:
            self.steps_asked = 0
            return
        if self.wants_more or self.pull or (self.steps_asked and source.is_live):
            self.is_stale |= self.wants_more
            self.wants_more = False
            source.go_on()
        if self.is_stale:
            self.show()
        elif self.steps_asked:
            self.steps_asked -= 1
            self.advance(0)
        elif self.is_running() and monotonic() >= self.due:
            self.keep_time()

    def run(self) -> NoReturn:
        while True:
            patience = min(self.due - monotonic(), REFRESH) if self.is_running() else REFRESH
            has_work = self.steps_asked or self.wants_restart or self.is_stale and not self.failure
            self.listen(0 if has_work else patience)
            try:
                self.act()
            except Restart:
                continue
            except Failure as failure:
                self.failure = str(failure)
            self.activity = None
            self.post_status()
