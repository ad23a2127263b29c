"""Stands in for kubectl, as DIRECTORY/bin/kubectl. cluster.h lists the steps and their faults."""

import contextlib
import json
import os
import socket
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


def copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)


def forward(pod, ports):
    begin("forward")
    target = ask("pod", pod.removeprefix("pod/"))["port"]
    local, remote = ports.split(":")
    try:
        listener = socket.create_server(("127.0.0.1", int(local or 0)))
    except OSError:
        sys.exit(f"Unable to listen on port {local}: bind: address already in use")
    port = listener.getsockname()[1]
    print(f"Forwarding from 127.0.0.1:{port} -> {remote}", flush=True)
    while True:
        near, _ = listener.accept()
        print(f"Handling connection for {port}", flush=True)
        try:
            far = socket.create_connection(("127.0.0.1", target))
        except OSError:
            sys.exit("error: lost connection to pod")
        for ends in ((near, far), (far, near)):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=copy, args=ends, daemon=True).start()


def main():
    os.chdir(os.path.dirname(os.path.dirname(sys.argv[0])))
    match [word for word in sys.argv[1:] if not word.startswith("--")]:
        case ["config", "current-context"]:
            begin("context")
            print("stand-in")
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
        case ["port-forward", pod, ports]:
            forward(pod, ports)
        case words:
            sys.exit(f"error: the stand-in does not know {words}")


main()
