"""A proxy that leads only to api.invalid:6443: proxy.py PORT_OR_SOCKET [CERTIFICATE KEY].

It speaks SOCKS 5, HTTP and, with a certificate, HTTPS. The last two want the password "p@ss".
"""

import base64
import contextlib
import socket
import socketserver
import ssl
import sys
import threading


def greet(near):
    if near.recv(1, socket.MSG_PEEK) == b"\5":
        near.recv(256)
        near.sendall(b"\5\0")
        known = near.recv(256)[5:] == b"api.invalid" + (6443).to_bytes(2, "big")
        near.sendall(bytes([5, 0 if known else 2, 0, 1]) + bytes(6))
        return near if known else None
    if near.recv(1, socket.MSG_PEEK) != b"C":
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*sys.argv[2:])
        near = context.wrap_socket(near, server_side=True)
    head = near.recv(4096)
    known = head.startswith(b"CONNECT api.invalid:6443 ") and base64.b64encode(b"me:p@ss") in head
    near.sendall(b"HTTP/1.1 %d X\r\n\r\n" % (200 if known else 407))
    return near if known else None


def copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 16):
            target.sendall(data)
    with contextlib.suppress(OSError):
        socket.socket.shutdown(target, socket.SHUT_RDWR)


class Tunnel(socketserver.BaseRequestHandler):
    def handle(self):
        is_port = sys.argv[1].isdigit()
        if near := greet(self.request):
            with socket.socket(socket.AF_INET if is_port else socket.AF_UNIX) as far:
                far.connect(("127.0.0.1", int(sys.argv[1])) if is_port else sys.argv[1])
                threading.Thread(target=copy, args=(far, near), daemon=True).start()
                copy(near, far)


server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel)
print(f"{server.server_address[1]} listens", flush=True)
server.serve_forever()
