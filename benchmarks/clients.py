"""Scripted judges over HTTP. The client is a bare one, since it shares the machine with the server."""

import asyncio
import html
import json
import re
import time
from dataclasses import dataclass, field
from random import Random
from secrets import token_hex
from typing import Any, NamedTuple
from urllib.parse import urlencode

from benchmarks.sites import Site
from regen_core.questions import Questionnaire, Values

FORM = "application/x-www-form-urlencoded"
# What Chromium sends with judge.js's requests, all of which a server has to parse.
HEAD = (
    "POST {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: keep-alive\r\nX-Regen-In-Place: 1\r\n"
    "User-Agent: Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0\r\n"
    "Accept: */*\r\nAccept-Encoding: gzip, deflate, br\r\nAccept-Language: en-GB,en;q=0.9\r\n"
    "Origin: http://127.0.0.1:{port}\r\nSec-Fetch-Site: same-origin\r\nSec-Fetch-Mode: cors\r\n"
    "Sec-Fetch-Dest: empty\r\nContent-Type: {media_type}\r\nContent-Length: {length}\r\n\r\n"
)
LENGTH = re.compile(rb"\ncontent-length: (\d+)", re.IGNORECASE)
TURN = re.compile(rb'name="turn" value="([\d.]+)"')
UNDO = re.compile(rb'name="undo" value="(\d+)"')
TILE = re.compile(rb'<span class="word"[^>]*>([^<]*)<')
OUTPUT = re.compile(rb'id="sentence-\d"[^>]*>([^<]*)<')
# judge.js doubles its pause in the same way, from half a second to four.
FIRST_PAUSE, LONGEST_PAUSE = 0.1, 1.0

canonical = json.JSONEncoder(sort_keys=True).encode


class Response(NamedTuple):
    status: int
    head: bytes
    body: bytes

    @property
    def text(self) -> str:
        return self.body.decode()

    def header(self, name: str) -> str:
        found = re.search(rf"\n{name}: ([^\r]*)", self.head.decode(), re.IGNORECASE)
        return found[1] if found else ""


class Wire(asyncio.Protocol):
    """Gathers the bytes of each response, and wakes its reader once they have all come."""

    reply: asyncio.Future[Response]
    received = b""

    def data_received(self, data: bytes) -> None:
        self.received += data
        head, blank, body = self.received.partition(b"\r\n\r\n")
        if blank and (length := LENGTH.search(head)) and len(body) >= int(length[1]):
            self.received = b""
            if not self.reply.done():
                self.reply.set_result(Response(int(head[9:12]), head, body))

    def connection_lost(self, _: Exception | None) -> None:
        if hasattr(self, "reply") and not self.reply.done():
            self.reply.set_exception(ConnectionResetError())


class Connection:
    """One kept-alive HTTP/1.1 connection to a port on loopback, opened again when the server has shut it."""

    def __init__(self, port: int | None) -> None:
        self.port, self.wire = port or 0, Wire()
        self.transport: asyncio.Transport | None = None

    async def post(self, path: str, body: str, media_type: str = FORM) -> Response:
        loop, content = asyncio.get_running_loop(), body.encode()
        while not self.transport or self.transport.is_closing():
            self.transport, self.wire = await loop.create_connection(Wire, "127.0.0.1", self.port)
        head = HEAD.format(path=path, port=self.port, media_type=media_type, length=len(content))
        self.wire.reply = loop.create_future()
        self.transport.write(head.encode() + content)
        response = await self.wire.reply
        if b"\nconnection: close" in response.head.lower():
            self.close()
        return response

    def close(self) -> None:
        if self.transport:
            self.transport.close()


class Answer(NamedTuple):
    """`values` is JSON with sorted keys."""

    token: str
    turn: str
    values: str


@dataclass
class Tally:
    """What judges were told. An answer that came back with a notice or a problem is `refused`."""

    acknowledged: list[Answer] = field(default_factory=list)
    refused: list[Answer] = field(default_factory=list)
    undone: list[Answer] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    failures: list[Response | None] = field(default_factory=list)


class Judge:
    """Does as the judge's page does: one round trip an answer, sent again until it is acknowledged."""

    def __init__(self, port: int | None, entry: str, tally: Tally) -> None:
        self.connection, self.path, self.tally = Connection(port), entry, tally
        self.page, self.shown_at = b"", 0.0
        self.last: Answer | None = None

    async def send(self, **fields: Any) -> Response:
        body, pause = urlencode(fields, doseq=True), FIRST_PAUSE
        while True:
            try:
                response = await self.connection.post(self.path, body)
            except OSError:
                response = None
            if response and response.status < 400:
                self.page, self.shown_at = response.body, time.perf_counter()
                return response
            self.tally.failures.append(response)
            await asyncio.sleep(pause)
            pause = min(2 * pause, LONGEST_PAUSE)

    async def enter(self) -> None:
        self.path = (await self.send(step="instructions", visit=token_hex(16))).header("location")
        await self.send()

    @property
    def token(self) -> str:
        return self.path.split("/")[2]

    @property
    def turn(self) -> str | None:
        found = TURN.search(self.page)
        return found[1].decode() if found else None

    @property
    def finished(self) -> bool:
        return b'id="finished"' in self.page

    @property
    def was_refused(self) -> bool:
        return b'id="notice"' in self.page or b'id="problems"' in self.page

    @property
    def outputs(self) -> list[str]:
        """Return the texts on the screen, or else its bag of words as one."""
        texts = OUTPUT.findall(self.page) or [b" ".join(TILE.findall(self.page))]
        return [html.unescape(text.decode()) for text in texts]

    async def answer(self, choice: str) -> None:
        """Press a button of the default question."""
        await self.submit({"choice": choice}, {"choice": [choice]})

    async def guess(self, asked: Questionnaire, random: Random, due: float | None = None) -> None:
        """Answer every question on the screen at random, whatever its kind."""
        asked = asked.about(self.outputs) if asked.reads_texts else asked
        values = asked.guess(random)
        await self.submit(values, asked.fill(values), due)

    async def submit(self, values: Values, form: dict[str, list[str]], due: float | None = None) -> None:
        """Send the form that gives these values. It is timed from when it was `due`, by `perf_counter`."""
        now, answer = time.perf_counter(), Answer(self.token, str(self.turn), canonical(values))
        await self.send(turn=answer.turn, seconds=f"{now - self.shown_at:.3f}", **form)
        self.tally.seconds.append(self.shown_at - (due or now))
        if self.was_refused:
            self.tally.refused.append(answer)
        else:
            self.tally.acknowledged.append(answer)
            self.last = answer

    async def undo(self) -> None:
        """Undo the last answer, if the page offers that."""
        if self.last and (offer := UNDO.search(self.page)):
            await self.send(undo=offer[1])
            if not self.was_refused:
                self.tally.undone.append(self.last)


def questionnaire_at(site: Site, entry: str) -> Questionnaire:
    """Return what is asked in the study that has this judges' path."""
    rules = dict(site.query("SELECT token, CAST(rules AS text) FROM evaluation_study"))[entry.split("/")[2]]
    return Questionnaire.model_validate(json.loads(rules)["questionnaire"])


def stored_answers(site: Site, where: str = "TRUE") -> list[Answer]:
    rows = site.query(
        f"""SELECT token, number || '.' || answer.revision, CAST(answer."values" AS text)
        FROM evaluation_judgement answer
        JOIN evaluation_assignment assignment ON assignment.id = assignment_id
        JOIN evaluation_judge judge ON judge.id = judge_id WHERE {where}"""
    )
    return [Answer(token, turn, canonical(json.loads(values))) for token, turn, values in rows]
