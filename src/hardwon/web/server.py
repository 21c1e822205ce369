"""Runs the dashboard's server.

It binds its socket first, so that the address can be printed before the app has loaded.
"""

import os
import secrets
import socket

from hardwon.base.errors import BadInput
from hardwon.base.workspace import Workspace

LOOPBACK = "127.0.0.1"


class Server:
    def __init__(self, workspace: Workspace, port: int = 0) -> None:
        try:
            self._socket = socket.create_server((LOOPBACK, port))
        except OSError as error:
            cause = os.strerror(error.errno or 0).lower()
            raise BadInput("port_unavailable", f"cannot listen on port {port} ({cause}); try another --port") from None
        # asyncio would do this only for a socket of its own; without it each reply waits 40 ms for an ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.workspace = workspace
        self.port: int = self._socket.getsockname()[1]
        self.token = secrets.token_urlsafe(32)
        self.url = f"http://{LOOPBACK}:{self.port}/?token={self.token}"

    def run(self) -> None:
        """Serves until the process is interrupted."""
        import uvicorn

        from hardwon.web.app import create, warm_up

        warm_up(self.workspace)
        config = uvicorn.Config(
            create(self.workspace, self.port, self.token),
            log_level="error",
            access_log=False,  # it would hold the token
            server_header=False,
            proxy_headers=False,
            lifespan="off",
            ws="none",
            timeout_graceful_shutdown=2,
        )
        uvicorn.Server(config).run([self._socket])

    def close(self) -> None:
        self._socket.close()
