"""A stand-in for the one route of GitHub's REST API that lists review comments, for the real `gh` to call."""

import json
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, urlencode, urlsplit


def comment(number, pull, body, lines="x = 1", path="src/a.py", **more):
    at = f"2026-01-01T{number // 3600:02}:{number // 60 % 60:02}:{number % 60:02}Z"
    return {
        "id": number,
        "html_url": f"https://github.com/acme/shop/pull/{pull}#discussion_r{number}",
        "body": body,
        "path": path,
        "diff_hunk": f"@@ -1,2 +1,2 @@\n import os\n-old()\n+{lines}",
        "user": {"login": "reviewer-login", "type": "User"},
        "author_association": "MEMBER",
        "created_at": at,
        "updated_at": at,
    } | more


class GitHub(socketserver.ThreadingUnixStreamServer):
    """`failures` has a status and headers by page. `requests` lists each one's host, path and query."""

    daemon_threads = True

    def __init__(self, path):
        super().__init__(str(path), _Handler)
        self.comments, self.failures, self.requests = [], {}, []
        self.on_page = lambda number: None


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address, server = urlsplit(self.path), self.server
        query = dict(parse_qsl(address.query))
        server.requests.append((self.headers["Host"], address.path, query))
        page, size = int(query.get("page", 1)), min(100, int(query.get("per_page", 30)))
        server.on_page(page)
        found = [one for one in server.comments if one["updated_at"] >= query.get("since", "")]
        found.sort(key=lambda one: one["id"], reverse="sort" in query and query.get("direction") == "desc")
        status, headers = server.failures.get(page, (200, {}))
        if status == 200 and page * size < len(found):
            following = urlencode(query | {"page": page + 1})
            headers = {"Link": f'<https://api.github.com/repositories/1/pulls/comments?{following}>; rel="next"'}
        body = json.dumps(found[(page - 1) * size :][:size] if status == 200 else {"message": "No"}).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(body), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(path):
    with GitHub(path) as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield server
        server.shutdown()
