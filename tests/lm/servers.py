"""Starting real model servers on loopback."""

import socket
import subprocess
import time
from contextlib import contextmanager, suppress

import requests


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command, log):
    """The address of the server that the command starts."""
    port = free_port()
    command = [*command, "--host", "127.0.0.1", "--port", str(port)]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            for _ in range(480):
                assert server.poll() is None, log.read_text()
                with suppress(requests.ConnectionError):
                    if requests.get(f"http://127.0.0.1:{port}/health", timeout=5).ok:
                        break
                time.sleep(0.25)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()
