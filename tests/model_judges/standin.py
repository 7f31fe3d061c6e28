"""A stand-in for a model's server, on loopback, whose faults a test chooses."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "sk-never-to-be-shown"


def completion(content, finish_reason="stop", refusal=None):
    message = {"role": "assistant", "content": content, "refusal": refusal}
    return 200, {
        "choices": [{"message": message, "finish_reason": finish_reason}],
        "usage": {"total_tokens": 200},
    }


def texts_in(request):
    return re.findall(r"<text>\n(.*?)\n</text>", request["messages"][1]["content"], re.DOTALL)


def prefer_longer(request):
    first, second = map(len, texts_in(request))
    return completion(json.dumps({"choice": "tie" if first == second else "12"[second > first]}))


class StandIn(ThreadingHTTPServer):
    """Gives each of `script` in turn, as a status and a body, and then what `reply` makes of a request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.headers, self.script, self.reply = [], [], [], prefer_longer
        self.lock, self.busy, self.busiest = threading.Lock(), 0, 0
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, request = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        with server.lock:
            server.requests.append(request)
            server.headers.append(self.headers)
            server.busy += 1
            server.busiest = max(server.busiest, server.busy)
            scripted = server.script.pop(0) if server.script else None
        status, body = scripted or server.reply(request)
        with server.lock:
            server.busy -= 1
        self.send_response(status)
        for header in {
            "Content-Type": "application/json",
            "Retry-After": "0.001",
            "Location": server.url,
        }.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass
