"""`epiwhatif serve`, `health`, `worker` and `warm-up`: running the app."""

import os
import socket
import sys
import threading
import time
from typing import Annotated

import typer

from epiwhatif.core.errors import InputError

USUAL_PORTS = range(8501, 8600)


def serve(
    host: Annotated[str, typer.Option(help="Use 0.0.0.0 to let other computers in.")] = "127.0.0.1",
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default, the first free from 8501.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the app in a browser.")] = True,
    worker: Annotated[bool, typer.Option(help="Run a worker for background jobs.")] = True,
) -> None:
    """Start the app. Data goes to $EPIWHATIF_HOME."""
    from epiwhatif.cli.supervision import keep_worker_running
    from epiwhatif.store.hosting import Hosting, owner_token
    from epiwhatif.ui.shell.server import run_server

    port = _free_port(host, USUAL_PORTS if port is None else range(port, port + 1))
    local = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    address = Hosting.from_environment().public_url or (
        f"http://[{local}]:{port}" if ":" in local else f"http://{local}:{port}"
    )
    owner_address = f"{address}/?token={owner_token()}"

    def once_listening() -> None:
        _wait_for_server(local, port)
        print(f"epiwhatif is running. Stop it with Ctrl+C.\n\n  Yours:  {owner_address}")
        print(f"  Guests: {address}/\n\nKeep the first address secret: its holder is the owner.")
        sys.stdout.flush()
        if browser:
            _open_browser(address)
        _preload()
        if worker:
            threading.Thread(target=keep_worker_running, daemon=True).start()
        from epiwhatif.ui.shell.housekeeping import keep_house

        keep_house()

    threading.Thread(target=once_listening, daemon=True).start()
    run_server(host, port)


def _free_port(host: str, ports: range) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in ports:
        try:
            socket.create_server((host, port), family=family).close()
        except OSError as error:
            reason = error.strerror
        else:
            return port
    raise InputError(f"Cannot listen on {host}, port {port}: {reason}. Try another --port.")


def _wait_for_server(host: str, port: int) -> None:
    while True:
        try:
            return socket.create_connection((host, port), timeout=1).close()
        except OSError:
            time.sleep(0.05)


def _open_browser(address: str) -> None:
    import webbrowser

    from epiwhatif.ui.shell.cookies import one_time_token

    # Without a screen, a text browser would take over the terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        target = f"{address}/?token={one_time_token()}"
        threading.Thread(target=webbrowser.open, args=[target], daemon=True).start()


def _preload() -> None:
    """Spares the first visitor the wait. If it fails, their page will say why."""
    from epiwhatif.ui.shell.server import load_pages

    try:
        load_pages()
        from epiwhatif.cli.warm_up import preload

        preload()
    except Exception as error:
        print(f"Could not preload the models: {error}", file=sys.stderr)


def health(port: int = USUAL_PORTS[0]) -> None:
    """Exit with 0 if the app on this computer answers."""
    from http.client import HTTPConnection
    from urllib.parse import urlsplit

    from epiwhatif.store.hosting import Hosting

    base = urlsplit(Hosting.from_environment().public_url).path
    connection = HTTPConnection("127.0.0.1", port, timeout=8)
    try:
        connection.request("GET", f"{base}/_stcore/health")
        is_healthy = connection.getresponse().status == 200
    except OSError:
        is_healthy = False
    print("ok" if is_healthy else "The app is not answering.")
    raise typer.Exit(0 if is_healthy else 1)


def worker(
    parent: Annotated[
        int | None, typer.Option(help="Exit when this parent process does.", metavar="PID")
    ] = None,
) -> None:
    """Run background jobs. On another machine, set EPIWHATIF_DATABASE_URL to the app's."""
    from epiwhatif.jobs.worker import work

    work(parent)


def warm_up() -> None:
    """Compile the models for this computer. Set-up does this once."""
    from epiwhatif.cli.warm_up import compile_everything

    compile_everything()
