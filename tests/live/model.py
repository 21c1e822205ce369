"""A model that makes the calls it is given, one for each request, and then ends the turn."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.live.wire import as_script


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, events):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.pending = []
        self.reply = ""
        self.requests = []
        self._events = events
        self._lock = threading.Lock()

    def answer(self, path, body):
        if "count" in path.lower():
            return [{"input_tokens": 10, "totalTokens": 10}]
        code_mode = any(item.get("type") == "additional_tools" for item in body.get("input", []))
        call = None
        with self._lock:
            if code_mode or body.get("tools"):  # a request for a title or summary must not use up the script
                self.requests.append(body)
                call = self.pending.pop(0) if self.pending else None
        id = uuid.uuid4().hex[:12]
        if call:
            call = as_script(call) if code_mode else call
            call.id = f"call{id}"
        return list(self._events(call, self.reply, id, body.get("model", "")))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        events = self.server.answer(self.path, body)
        if body.get("stream") or "alt=sse" in self.path:
            frames = [(f"event: {e['type']}\n" if "type" in e else "") + f"data: {json.dumps(e)}\n\n" for e in events]
            self._reply(200, "text/event-stream", "".join(frames))
        else:
            self._reply(200, "application/json", json.dumps(events[0].get("message", events[0])))

    def do_GET(self):
        self._reply(404, "application/json", "{}")

    def _reply(self, status, content_type, text):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, format, *args):
        """Keep the access log off stderr."""
