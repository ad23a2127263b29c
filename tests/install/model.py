"""A scripted model on loopback: it runs the prompt as a command, then repeats what that printed."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer


def answer(last):
    if last["role"] == "tool":
        return {"content": f"The command said: {last['content']}"}
    function = {"name": "bash", "arguments": json.dumps({"command": last["content"]})}
    return {"tool_calls": [{"index": 0, "id": "call", "type": "function", "function": function}]}


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        chunk = {"choices": [{"delta": answer(request["messages"][-1]), "finish_reason": "stop"}]}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


server = HTTPServer(("127.0.0.1", 0), Model)
print(f"http://127.0.0.1:{server.server_port}/v1", flush=True)
server.serve_forever()
