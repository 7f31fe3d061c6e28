"""Scripted judges over HTTP. The client is a bare one, since it shares the machine with the server."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from secrets import token_hex
from typing import NamedTuple
from urllib.parse import urlencode

TURN = re.compile(r'name="turn" value="([\d.]+)"')
FORM = "application/x-www-form-urlencoded"
RETRY_SECONDS = 0.1


class Response(NamedTuple):
    status: int
    headers: dict[str, str]
    text: str


class Connection:
    """One kept-alive HTTP/1.1 connection to a port on loopback."""

    def __init__(self, port: int | None) -> None:
        self.port = port
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def post(self, path: str, body: str, media_type: str = FORM) -> Response:
        self.streams = self.streams or await asyncio.open_connection("127.0.0.1", self.port)
        reader, writer = self.streams
        head = f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nX-Regen-In-Place: 1\r\nContent-Type: {media_type}"
        writer.write(f"{head}\r\nContent-Length: {len(body.encode())}\r\n\r\n{body}".encode())
        try:
            status, *lines = (await reader.readuntil(b"\r\n\r\n")).decode().strip().split("\r\n")
            headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
            text = (await reader.readexactly(int(headers["content-length"]))).decode()
        except (OSError, asyncio.IncompleteReadError) as error:
            self.close()
            raise ConnectionError from error
        if headers.get("connection") == "close":
            self.close()
        return Response(int(status.split()[1]), headers, text)

    def close(self) -> None:
        if self.streams:
            self.streams[1].close()
        self.streams = None


@dataclass
class Tally:
    """`acknowledged` holds the judge's token, the turn and the choice of each answer that got a 200."""

    acknowledged: list[tuple[str, str, str]] = field(default_factory=list)
    seconds: list[float] = field(default_factory=list)
    failures: list[Response | None] = field(default_factory=list)


class Judge:
    """Does as the judge's page does: one round trip an answer, sent again until it is acknowledged."""

    def __init__(self, port: int | None, entry: str, tally: Tally) -> None:
        self.connection, self.path, self.tally, self.page = Connection(port), entry, tally, ""

    async def send(self, **fields: str) -> Response:
        while True:
            try:
                response = await self.connection.post(self.path, urlencode(fields))
            except OSError:
                response = None
            if response and response.status < 400:
                self.page = response.text
                return response
            self.tally.failures.append(response)
            await asyncio.sleep(RETRY_SECONDS)

    async def enter(self) -> None:
        self.path = (await self.send(step="instructions", visit=token_hex())).headers["location"]
        await self.send()

    @property
    def turn(self) -> str | None:
        found = TURN.search(self.page)
        return found[1] if found else None

    @property
    def finished(self) -> bool:
        return 'id="finished"' in self.page

    async def answer(self, choice: str) -> None:
        turn, started = str(self.turn), time.perf_counter()
        await self.send(turn=turn, choice=choice)
        self.tally.seconds.append(time.perf_counter() - started)
        self.tally.acknowledged.append((self.path.split("/")[2], turn, choice))


STORED_ANSWERS = """
    SELECT token, number || '.' || answer.revision, answer."values" ->> 'choice'
    FROM evaluation_judgement answer
    JOIN evaluation_assignment assignment ON assignment.id = assignment_id
    JOIN evaluation_judge judge ON judge.id = judge_id"""
