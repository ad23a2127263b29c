"""Stands in for kubectl, as DIRECTORY/bin/kubectl. cluster.h lists the steps and their faults."""

import contextlib
import json
import os
import socket
import struct
import sys
import threading
import time

KINDS = {
    "sandboxwarmpools": "pool",
    "sandboxtemplates": "template",
    "sandboxclaims": "claim",
    "sandboxes": "sandbox",
    "pods": "pod",
}


def read(path):
    with contextlib.suppress(FileNotFoundError), open(path) as file:
        return file.read()


def begin(step):
    with open("kubectl.log", "a") as log:
        log.write(f"{step}: {os.getpid()} {' '.join(sys.argv[1:])}\n")
    while read(f"faults/{step}") == "hang":
        time.sleep(0.02)
    if read(f"faults/{step}") == "fail":
        sys.exit(f"Error from server (InternalError): injected at {step}")


def ask(*request):
    with socket.socket(socket.AF_UNIX) as server:
        server.connect("api.sock")
        server.sendall(json.dumps(request).encode() + b"\n")
        answer = json.load(server.makefile())
    if "error" in answer:
        sys.exit(answer["error"])
    return answer["result"]


def step(name, *arguments):
    begin(name)
    result = ask(name, *arguments)
    if read(f"faults/{name}") == "lose":
        sys.exit(f"error: the answer was lost, injected at {name}")
    return result


def frame(channel, data):
    return struct.pack(">BBQB", 0x82, 127, len(data) + 1, channel) + data


def send_frames(far, near):
    with contextlib.suppress(OSError):
        while data := far.recv(1 << 16):
            near.sendall(frame(0, data))
    with contextlib.suppress(OSError):
        near.shutdown(socket.SHUT_RDWR)


def forward(near, incoming, path):
    near.sendall(b"HTTP/1.1 101 Switching Protocols\r\n\r\n")
    near.sendall(frame(0, b"\x82\x23") + frame(1, b"\x82\x23"))
    with socket.socket(socket.AF_UNIX) as far:
        far.connect(path)
        threading.Thread(target=send_frames, args=(far, near), daemon=True).start()
        while head := incoming.read(2):
            size = head[1] & 127
            size = int.from_bytes(incoming.read(2), "big") if size == 126 else size
            far.sendall(incoming.read(4 + size)[5:])
        far.shutdown(socket.SHUT_RDWR)


def serve(near):
    with near, near.makefile("rb") as incoming, contextlib.suppress(OSError, IndexError):
        words = incoming.readline().decode().split()[1].split("/")
        while incoming.readline().strip():
            continue
        try:
            pod = ask("pod", words[6])
        except SystemExit:
            near.sendall(b"HTTP/1.1 404 Not Found\r\n\r\n")
            return
        if len(words) == 7:
            near.sendall(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(pod).encode())
        elif read("faults/forward") == "forbid":
            near.sendall(b'HTTP/1.1 403 Forbidden\r\n\r\n{"message": "injected at forward"}')
        else:
            forward(near, incoming, pod["socket"])


def copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def pass_on(near, port):
    with near, socket.create_connection(("127.0.0.1", port)) as far:
        threading.Thread(target=copy, args=(far, near), daemon=True).start()
        copy(near, far)


def choose_handler(directory):
    """Like the real one, it dials the server of the cluster that it is given, and no proxy."""
    if any(word.startswith("--cluster=") for word in sys.argv):
        config = read(os.path.join(directory, os.environ["KUBECONFIG"].split(":")[-1]))
        server = json.loads(config)["clusters"][0]["cluster"]["server"]
        return lambda near: pass_on(near, int(server.split(":")[2].split("/")[0]))
    if read("faults/forward") == "unreachable":
        sys.exit("error: no route to the server, injected at forward")
    return serve


def proxy(directory):
    begin("forward")
    handler = choose_handler(directory)
    name = next(word for word in sys.argv if word.startswith("--unix-socket=")).split("=")[1]
    path = f"/proc/self/fd/{os.open(directory, os.O_PATH)}/{name}"
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)
    listener = socket.create_server(path, family=socket.AF_UNIX)
    print(f"Starting to serve on {name}", flush=True)
    while True:
        threading.Thread(target=handler, args=(listener.accept()[0],), daemon=True).start()


def main():
    directory = os.getcwd()
    os.chdir(os.path.dirname(os.path.dirname(sys.argv[0])))
    match [word for word in sys.argv[1:] if not word.startswith("--")]:
        case ["config", "current-context"]:
            begin("context")
            print("stand-in")
        case ["config", "view"]:
            print(read("cluster.json") or "{}")
        case ["auth", "whoami"]:
            begin("whoami")
            print(json.dumps({"status": {"userInfo": {"username": read("user") or "tester"}}}))
        case ["get", kind, name]:
            print(json.dumps(step(KINDS[kind.split(".")[0]], name)))
        case ["create"]:
            step("create", json.load(sys.stdin))
        case ["patch", change, _, name]:
            step("patch", name, json.loads(change))
        case ["delete", _, name]:
            step("delete", name)
        case ["evict", name]:
            step("evict", name)
        case ["proxy"]:
            proxy(directory)
        case words:
            sys.exit(f"error: the stand-in does not know {words}")


main()
