"""Kombu's filesystem transport, made safe against half-written files.

The stock one writes messages and its routing table in place. A worker that reads one too early, or
after the writer was killed, dies of a JSON error, and a torn table stops every later start.
"""

from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    # Without fan-out Kombu keeps its routing table in memory, and the one queue needs no more.
    supports_fanout = False

    def get_table(self, exchange: str) -> Any:
        return self.state.exchanges[exchange]["table"]

    def _get(self, queue: str, timeout: float | None = None) -> Any:
        while True:
            try:
                return super()._get(queue)
            except ValueError:
                # A message only wakes a worker, and idle workers wake themselves, so none is missed.
                continue


class Transport(filesystem.Transport):
    Channel = Channel

    @property
    def default_connection_params(self) -> dict[str, Any]:
        """Give no default host: a folder has none to warn about."""
        return {"port": self.default_port, "hostname": None}
