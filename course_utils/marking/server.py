"""Serving the marking page to this computer alone, and only to whoever has its address."""

import asyncio
import secrets
import socket
from collections.abc import Callable
from typing import Any

from tornado import httpserver, netutil, routing, web

from course_utils.course.errors import CourseError
from course_utils.files import digest
from course_utils.marking.desk import Desk
from course_utils.marking.page import marking_page
from course_utils.marking.schemas import REQUESTS, read_json

HOST = "127.0.0.1"
# A browser keeps unsent marks by port, so the same one is tried first each time.
PORTS = range(8765, 8785)
MAX_REQUEST_BYTES = 5_000_000


class Guarded(web.RequestHandler):
    def prepare(self) -> None:
        sent = self.request.headers.get("X-Token") or self.get_query_argument("token", "")
        if not secrets.compare_digest(sent.encode(), self.settings["token"].encode()):
            self.refuse(403, "Open the address that `course mark` printed when it last started.")

    def set_default_headers(self) -> None:
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("X-Frame-Options", "DENY")

    def refuse(self, status: int, message: str) -> None:
        self.set_status(status)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(message)


class Page(Guarded):
    def get(self) -> None:
        self.finish(self.settings["page"])


class Api(Guarded):
    async def post(self, name: str) -> None:
        try:
            request = read_json(self.request.body, REQUESTS[name])
        except ValueError as fault:
            return self.refuse(400, f"The page sent a request that cannot be used: {fault}.")
        try:
            self.write(await asyncio.to_thread(getattr(self.settings["desk"], name), request))
        except CourseError as error:
            # A locked or full gradebook has a cause, and may pass. A missing question will not.
            self.refuse(503 if error.__cause__ else 404, str(error))


async def serve(
    desk: Desk, labs: list[str], port: int | None, announce: Callable[[str], Any]
) -> None:
    """Serve until cancelled, opening at the first of `labs`. `announce` is given the address."""
    token = secrets.token_urlsafe(24)
    setup = {"id": digest(str(desk.course.root)), "labs": sorted(labs), "first_lab": labs[0]}
    routes = [("/", Page), (f"/api/({'|'.join(REQUESTS)})", Api)]
    application = web.Application(
        # By name too, so that no web site can point a name of its own at this server.
        [(routing.HostMatches(r"localhost|127\.0\.0\.1"), routes)],
        token=token,
        desk=desk,
        page=marking_page("Marking", setup),
        log_function=lambda handler: None,
    )
    sockets = _listen(port)
    server = httpserver.HTTPServer(application, max_body_size=MAX_REQUEST_BYTES)
    server.add_sockets(sockets)
    try:
        announce(f"http://{HOST}:{sockets[0].getsockname()[1]}/?token={token}")
        await asyncio.Event().wait()
    finally:
        server.stop()
        await server.close_all_connections()


def _listen(wanted: int | None) -> list[socket.socket]:
    for port in PORTS if wanted is None else [wanted]:
        try:
            return netutil.bind_sockets(port, HOST)
        except OSError as error:
            reason = error.strerror
    raise CourseError(f"Port {port} cannot be used: {reason}. Choose another with --port.")
