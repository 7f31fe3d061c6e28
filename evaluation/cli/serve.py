"""`regen serve`."""

import click

from evaluation.cli import webserver as server
from evaluation.site.database import migrate

port_option = click.option(
    "--port",
    default=8000,
    show_default=True,
    type=click.IntRange(0, 65535),
    metavar="PORT",
    help="The port to listen on.",
)


@click.command("serve")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@port_option
@click.option(
    "--processes", type=click.IntRange(1), help="Web processes. By default two a core, up to eight."
)
def command(host: str, port: int, processes: int | None) -> None:
    """Serve the site. Updates the database first, and runs a worker if the broker is the embedded one."""
    server.require_proxy_for_https()
    listener = server.listen(host, port)
    url = server.address(listener)
    server.allow_host(host)
    migrate()
    with server.embedded_worker() as worker:
        server.serve(
            listener,
            worker,
            lambda: click.echo(f"Serving {url}/ (Ctrl-C stops it)", err=True),
            processes or server.default_processes(),
        )
