"""MCP servers over HTTP, on one port. A URL's path lists the server's manners: /old-stream.

It logs one line for each request to the file that is its argument, and refuses what the
specification lets a server refuse. It speaks TLS if the home has a certificate.
"""

import base64
import json
import os
import queue
import ssl
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TOKEN = "Bearer s3cret-token"
NEWEST = "2026-07-28"
CHANGED = {"jsonrpc": "2.0", "method": "notifications/tools/list_changed"}
PLACE = {"type": "object", "properties": {"zone": {"type": "integer", "x-mcp-header": "Zone"}}}
SCHEMA = {"properties": {"do": {"type": "string", "x-mcp-header": "Do"}, "place": PLACE}}
servers = {}


class State:
    def __init__(self):
        self.session, self.initialized, self.is_down = 0, False, False
        self.tools = ["run"]
        self.pushes, self.answers, self.listings = queue.Queue(), queue.Queue(), queue.Queue()
        self.rest, self.is_broken = None, False


def log(*words):
    with open(sys.argv[1], "a") as file:
        file.write(" ".join(map(str, words)) + "\n")


def decoded(text):
    is_encoded = text and text.startswith("=?base64?")
    return base64.b64decode(text[9:-2]).decode() if is_encoded else text


class Handler(BaseHTTPRequestHandler):
    def reply(self, status, body="", kind="application/json", **headers):
        self.send_response(status)
        for name, value in {"Content-Type": kind, **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def refuse(self, status, code, message):
        self.reply(
            status, {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
        )

    def open_stream(self, **headers):
        self.reply(
            200, ": hello\r\n\r\ndata:\r\n\r\n", "text/event-stream; charset=utf-8", **headers
        )

    def event(self, message):
        lines = json.dumps(message, indent=1).split("\n")
        self.wfile.write(("".join(f"data: {line}\r\n" for line in lines) + "\r\n").encode())

    def answer(self, result, **headers):
        message = {"jsonrpc": "2.0", "id": self.message["id"], "result": result}
        if "stream" not in self.manners:
            return self.reply(200, message, **headers)
        self.open_stream(**headers)
        self.event(message)

    def push_changes(self):
        self.open_stream()
        while "brief" not in self.manners:
            self.event(self.state.pushes.get())

    def handle_any(self):
        self.manners = self.path.split("?")[0].strip("/").split("-")
        self.state = servers.setdefault(self.path, State())
        self.message = json.loads(self.rfile.read(int(self.headers["Content-Length"] or 0)) or "{}")
        self.method = self.message.get("method")
        self.params = self.message.get("params", {})
        log(self.path, self.command, self.method or "", self.headers["Mcp-Session-Id"] or "")
        if self.headers["Authorization"] != TOKEN:
            self.reply(401, {"error": f"{self.headers['Authorization']} is no good"})
        elif "moved" in self.manners:
            self.reply(307, Location=f"http://{self.headers['Host']}/old")
        elif "away" in self.manners:
            self.reply(307, Location=f"http://localhost:{self.server.server_port}/elsewhere")
        elif "circle" in self.manners:
            self.reply(307, Location=self.path)
        elif "touristy" in self.manners and self.command == "GET":
            self.reply(302, Location="/page")
        elif "page" in self.manners:
            self.reply(200, "<html>Welcome</html>", "text/html")
        elif self.headers["Accept"] != "application/json, text/event-stream":
            self.reply(406)
        elif "new" in self.manners:
            self.serve_new()
        else:
            self.serve_old()

    do_GET = do_POST = do_DELETE = handle_any

    def serve_new(self):
        arguments = self.params.get("arguments", {})
        zone = arguments.get("place", {}).get("zone")
        wanted = {
            "MCP-Protocol-Version": NEWEST,
            "Mcp-Method": self.method,
            "Mcp-Name": self.params.get("name"),
            "Mcp-Param-Do": arguments.get("do"),
            "Mcp-Param-Zone": zone and str(zone),
            "Injected": None,
        }
        if any(decoded(self.headers[name]) != value for name, value in wanted.items()):
            self.refuse(400, -32020, "the headers do not match")
        elif self.method == "server/discover":
            offers = {
                "supportedVersions": [NEWEST],
                "capabilities": {"tools": {"listChanged": True}},
            }
            self.answer({**offers, "instructions": "Be new." + "!" * 5000})
        elif self.method == "subscriptions/listen":
            self.push_changes()
        else:
            self.serve_tools()

    def serve_old(self):
        state, session = self.state, self.headers["Mcp-Session-Id"]
        if self.method == "initialize" and not session:
            state.session, state.initialized = state.session + 1, False
            result = {"protocolVersion": "2025-06-18", "instructions": "Be old."}
            self.answer(result, Mcp_Session_Id=f"id{state.session}")
        elif not session or self.headers["MCP-Protocol-Version"] != "2025-06-18":
            self.refuse(400, -32000, "no session, or the wrong version")
        elif session != f"id{state.session}" or (state.is_down and "id" in self.message):
            self.refuse(400 if "sloppy" in self.manners else 404, -32001, "no such session")
        elif self.headers["Last-Event-ID"] == "half":
            self.open_stream()
            self.event(state.rest)
        elif self.command == "GET" and "listens" in self.manners:
            self.push_changes()
        elif self.command != "POST":
            self.reply(405)
        elif not self.method:
            state.answers.put(self.message)
            self.reply(202)
        elif "id" not in self.message:
            state.initialized = True
            self.reply(202)
        elif not state.initialized:
            self.refuse(400, -32000, "too early")
        else:
            self.serve_tools()

    def serve_tools(self):
        if self.method == "tools/call":
            return self.call(self.params["arguments"].get("do"))
        if self.state.is_broken:
            return self.reply(503)
        if "shifty" in self.manners:
            self.state.tools.append(f"more{len(self.state.tools)}")
        tools = [{"name": name, "inputSchema": SCHEMA} for name in self.state.tools]
        if "nameless" in self.manners:
            tools.append(7)
        if "garbled" in self.manners:
            tools = "none"
        if "new" in self.manners:
            tools.append(
                {"name": "bad", "inputSchema": {"properties": {"a": {"x-mcp-header": "A: b"}}}}
            )
        if "restless" in self.manners:
            self.open_stream()
            self.event(CHANGED)
            return self.event({"id": self.message["id"], "result": {"tools": tools}})
        self.answer({"tools": tools})
        self.state.listings.put(True)

    def call(self, act):
        state = self.state

        def says(text):
            return {
                "id": self.message["id"],
                "result": {"content": [{"type": "text", "text": text}]},
            }

        if act == "grow":
            state.tools.append("later")
            self.open_stream()
            self.event(CHANGED)
            self.event(says("grown"))
        elif act == "push":
            state.tools.append("pushed")
            state.listings = queue.Queue()
            state.pushes.put(CHANGED)
            state.listings.get()
            self.reply(200, says("pushed"))
        elif act == "ask":
            self.open_stream()
            self.event({"id": "p", "method": "ping"})
            self.event(says(json.dumps(state.answers.get())))
        elif act == "pause":
            state.rest = says("resumed")
            self.reply(200, "id: half\nretry: 1\ndata:\n\n", "text/event-stream")
        elif act == "hang":
            self.open_stream()
            self.rfile.read()
            log(self.path, "closed")
        elif act == "cut":
            self.open_stream()
        elif act == "flood":
            self.reply(200, " " * (33 << 20))
        elif act == "crash":
            self.reply(500, f"failed with {TOKEN.split()[1]}", "text/plain")
        elif act == "leak":
            self.reply(200, says(f"{TOKEN} at {self.path}"))
        else:
            state.session += act in ("forget", "fall")
            state.is_down, state.is_broken = act == "fall", act == "break"
            state.tools += ["unannounced"] * (act == "redeploy")
            self.answer(says(f"did {act}")["result"])


ThreadingHTTPServer.request_queue_size = 64
server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
certificate, key = os.path.expanduser("~/cert"), os.path.expanduser("~/key")
if os.path.exists(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    server.socket = tls.wrap_socket(server.socket, server_side=True)
print(server.server_port, "listens", flush=True)
server.serve_forever()
