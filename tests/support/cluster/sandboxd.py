"""Stands in for sandboxd's gRPC service. Its standard input is a listening socket.

It has just enough HTTP/2 for one call on each connection, which is how dgc uses it.
"""

import contextlib
import itertools
import os
import socket
import struct
import subprocess
import threading
import time

DATA, HEADERS, SETTINGS, WINDOW_UPDATE = 0, 1, 4, 8
END_STREAM, ACK, END_HEADERS = 1, 1, 4
NOT_FOUND, INTERNAL = 5, 13
# HPACK's code is canonical: these are the characters that have 5, 6 and 7 bits, in order.
HUFFMAN = ("012aceiost", " %-./3456789=A_bdfghlmnpru", ":BCDEFGHIJKLMNOPQRSTUVWYjkqvwxyz")

processes = {}
ids = itertools.count(1)


class Status(Exception):
    pass


def huffman(text):
    codes, code = {}, 0
    for width, characters in enumerate(HUFFMAN, 5):
        for character in characters:
            codes[character] = f"{code:0{width}b}"
            code += 1
        code *= 2
    bits = "".join(codes[character] for character in text)
    bits += "1" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def varint(value):
    value &= (1 << 64) - 1
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


def field(number, content):
    return varint(number << 3 | 2) + varint(len(content)) + content


def take_varint(data, at):
    value = 0
    for shift in itertools.count(0, 7):
        value |= (data[at] & 127) << shift
        at += 1
        if data[at - 1] < 128:
            return value, at


def fields(data):
    found, at = {}, 0
    while at < len(data):
        tag, at = take_varint(data, at)
        value, at = take_varint(data, at)
        if tag & 7 == 2:
            value, at = data[at : at + value], at + value
        found.setdefault(tag >> 3, []).append(value)
    return found


def fault(method):
    with contextlib.suppress(FileNotFoundError), open(f"/opt/dgc/faults/{method}") as file:
        return file.read()


class Call:
    def __init__(self, connection):
        self.connection = connection
        self.headers = b""
        self.body = bytearray()
        self.windows = [65535, 65535]
        self.changed = threading.Condition()
        self.writing = threading.Lock()
        self.sending = threading.Lock()
        self.dropped = False
        self.process = None

    def frame(self, kind, flags, stream, payload):
        head = len(payload).to_bytes(3, "big") + struct.pack(">BBI", kind, flags, stream)
        with self.writing, contextlib.suppress(OSError):
            self.connection.sendall(head + payload)

    def send_headers(self, flags, headers):
        literals = (f"\0{len(k):c}{k}{len(v):c}{v}" for k, v in headers.items())
        self.frame(HEADERS, END_HEADERS | flags, 1, "".join(literals).encode())

    def send(self, message):
        data = struct.pack(">BI", 0, len(message)) + message
        with self.sending:
            while data and not self.dropped:
                with self.changed:
                    self.changed.wait_for(lambda: min(self.windows) > 0 or self.dropped)
                    size = min(*self.windows, len(data), 16384)
                    self.windows = [window - size for window in self.windows]
                self.frame(DATA, 0, 1, data[:size])
                data = data[size:]

    def widen(self, stream, size):
        with self.changed:
            self.windows[stream] += size
            self.changed.notify_all()

    def take(self, kind, flags, stream, payload):
        if kind == SETTINGS and not flags & ACK:
            self.widen(1, dict(struct.iter_unpack(">HI", payload)).get(4, 65535) - 65535)
            self.frame(SETTINGS, ACK, 0, b"")
        elif kind == WINDOW_UPDATE:
            self.widen(stream, int.from_bytes(payload, "big"))
        elif kind == HEADERS:
            self.headers = payload
        elif kind == DATA:
            self.body += payload
            if flags & END_STREAM:
                threading.Thread(target=self.answer).start()

    def listen(self):
        with self.connection, self.connection.makefile("rb") as incoming:
            with contextlib.suppress(OSError):
                # A request over gRPC's 4 MiB never gets through.
                self.frame(SETTINGS, 0, 0, struct.pack(">HI", 4, 4 << 20))
                self.frame(WINDOW_UPDATE, 0, 0, struct.pack(">I", 4 << 20))
                incoming.read(len("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"))
                while len(head := incoming.read(9)) == 9:
                    payload = incoming.read(int.from_bytes(head[:3], "big"))
                    self.take(*struct.unpack(">BBI", head[3:]), payload)
            self.dropped = True
            self.widen(0, 0)
            # As the real one does: the child alone, not its group.
            if self.process:
                self.process.kill()

    def answer(self):
        methods = {"Start": self.start, "WriteStdin": self.write, "SendSignal": self.signal}
        status = (12, "unknown method")
        self.send_headers(0, {":status": "200", "content-type": "application/grpc"})
        for name, method in methods.items():
            path = f"/process.v1.ProcessService/{name}"
            if path.encode() in self.headers or huffman(path) in self.headers:
                status = self.attempt(name, method)
        self.send_headers(END_STREAM, {"grpc-status": str(status[0]), "grpc-message": status[1]})

    def attempt(self, name, method):
        while fault(name) == "hang":
            time.sleep(0.02)
        if fault(name) == "fail":
            return INTERNAL, f"injected%20at {name}"
        if fault(name) == "garble":
            self.send(b"\x12\x7f")
            return 0, ""
        try:
            method(fields(bytes(self.body[5:])))
        except Status as status:
            return status.args
        return 0, ""

    def pump(self, pipe, number):
        while data := os.read(pipe.fileno(), 65536):
            self.send(field(number, data))

    def start(self, request):
        config = fields(request[1][0])
        entries = map(fields, config.get(2, []))
        variables = {entry[1][0].decode(): entry[2][0].decode() for entry in entries}
        try:
            process = self.process = subprocess.Popen(
                [word.decode() for word in config[1]],
                bufsize=0,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                cwd=config.get(3, ["/workspace"])[0],
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except FileNotFoundError:
            raise Status(NOT_FOUND, "command or path not found") from None
        number = next(ids)
        processes[number] = process
        self.send(field(1, b"\x08" + varint(number)))
        pipes = ((process.stdout, 2), (process.stderr, 3))
        pumps = [threading.Thread(target=self.pump, args=pipe) for pipe in pipes]
        for pump in pumps:
            pump.start()
        code = max(process.wait(), -1)
        deadline = time.monotonic() + 5
        for pump in pumps:
            pump.join(deadline - time.monotonic())
        del processes[number]
        self.send(field(4, b"\x08" + varint(code) if code else b""))

    def find(self, request):
        if process := processes.get(request[1][0]):
            return process
        raise Status(NOT_FOUND, "process not found")

    def write(self, request):
        pipe = self.find(request).stdin
        try:
            pipe.close() if 3 in request else pipe.write(request[2][0])
        except OSError:
            raise Status(INTERNAL, "failed to write stdin") from None
        self.send(b"")

    def signal(self, request):
        if request[2][0] not in (2, 9, 15):
            raise Status(3, "unsupported signal")
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.find(request).pid, request[2][0])
        self.send(b"")


def main():
    listener = socket.socket(fileno=0)
    while True:
        connection, _ = listener.accept()
        threading.Thread(target=Call(connection).listen).start()


main()
