"""Serves `git http-backend` and Git LFS on loopback: forge.py ROOT PASSWORD [CERTIFICATE].

With the file ROOT/old it knows no protocol 2. It logs each request to ROOT/log.
"""

import base64
import json
import os
import ssl
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

ROOT = Path(sys.argv[1])
AUTHORIZATION = "Basic " + base64.b64encode(f"tester:{sys.argv[2]}".encode()).decode()


class Request(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:size])
        self.rfile.readline()
        return b"".join(chunks)

    def reply(self, status, headers, body=b""):
        head = f"HTTP/1.0 {status}\r\n{headers}\r\nContent-Length: {len(body)}\r\n\r\n"
        self.wfile.write(head.encode() + body)

    def serve_batch(self, request):
        for item in request["objects"]:
            action = {
                "href": f"{URL}/stored/{item['oid']}?token={sys.argv[2]}",
                "header": {"Authorization": AUTHORIZATION},
            }
            item["actions"] = {request["operation"]: action}
        body = json.dumps({"objects": request["objects"]}).encode()
        self.reply("200 OK", "Content-Type: application/vnd.git-lfs+json", body)

    def serve_object(self, file, body):
        if self.command == "PUT":
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(body)
        if file.exists():
            self.reply("200 OK", "Server: forge", b"" if body else file.read_bytes())
        else:
            self.reply("404 Not Found", "Server: forge")

    def serve_git(self, path, query, body):
        variables = {
            "GIT_PROJECT_ROOT": str(ROOT),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": "" if (ROOT / "old").exists() else self.headers["Git-Protocol"] or "",
            "REMOTE_USER": "tester",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
        }
        command = ["git", "http-backend"]
        done = subprocess.run(command, env=os.environ | variables, input=body, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        is_missing = head.startswith(b"Status: 404")
        self.reply("404 Not Found" if is_missing else "200 OK", head.decode(), content)

    def do_GET(self):
        body = self.read_body()
        path, _, query = self.path.partition("?")
        with (ROOT / "log").open("a") as log:
            print(self.command, path, file=log)
        if self.headers["Authorization"] != AUTHORIZATION:
            self.reply("401 Unauthorized", 'WWW-Authenticate: Basic realm="forge"')
        elif path.endswith("/objects/batch"):
            self.serve_batch(json.loads(body))
        elif path.startswith("/stored/"):
            self.serve_object(ROOT / path[1:], body)
        else:
            self.serve_git(path, query, body)

    do_POST = do_PUT = do_GET


server = ThreadingHTTPServer(("127.0.0.1", 0), Request)
URL = f"http{'s' if sys.argv[3:] else ''}://127.0.0.1:{server.server_port}"
if sys.argv[3:]:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(sys.argv[3])
    server.socket = context.wrap_socket(server.socket, server_side=True)
print(URL, "listens", flush=True)
server.serve_forever()
