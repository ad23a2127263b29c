"""Runs dgc in tmux, with a scratch home and a scripted model on loopback."""

import json
import os
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PATIENCE_SECONDS = 30


def call(tool, **arguments):
    return {"type": "function", "function": {"name": tool, "arguments": json.dumps(arguments)}}


class Model(ThreadingHTTPServer):
    """Answers each request with the next reply, which is a text or a list of calls."""

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies = enumerate(replies)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_choice(self):
        number, reply = next(self.replies)
        if isinstance(reply, str):
            return {"delta": {"content": reply}, "finish_reason": "stop"}
        calls = [{**c, "index": i, "id": f"call_{number}_{i}"} for i, c in enumerate(reply)]
        return {"delta": {"tool_calls": calls}, "finish_reason": "tool_calls"}


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        if not self.path.endswith("/chat/completions"):
            self.send_error(404)
            return
        chunk = json.dumps({"choices": [self.server.next_choice()]})
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {chunk}\n\ndata: [DONE]\n\n".encode())


class Pane:
    """A terminal on a tmux server of its own, whose socket lies in `home`."""

    def __init__(self, home, project, argv, columns, rows):
        self.socket = home / "tmux"
        self.environment = {"HOME": str(home), "PATH": os.defpath, "LANG": "C.UTF-8"}
        self.tmux("new-session", "-d", "-x", str(columns), "-y", str(rows), "-c", project, *argv)

    def tmux(self, *arguments):
        argv = ["tmux", "-u", "-f", os.devnull, "-S", self.socket, *arguments]
        return subprocess.check_output(argv, env=self.environment, encoding="utf-8")

    def enter(self, line):
        self.tmux("send-keys", "-l", line)
        self.wait_for(line)
        self.tmux("send-keys", "Enter")

    def wait_for(self, text):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while text not in (screen := self.tmux("capture-pane", "-p")):
            if time.monotonic() > deadline:
                raise SystemExit(f"The screen never showed {text!r}:\n{screen}")
            time.sleep(0.05)

    def capture(self):
        return self.tmux("capture-pane", "-p", "-e", "-N")

    def close(self):
        self.tmux("kill-server")
