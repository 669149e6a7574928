"""A TCP server on loopback, as the commands of an image map often are. It answers a line, and may send mail for it."""

import contextlib
import socket
import socketserver
import sys


class Echo(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        line = self.rfile.readline()
        if line == b"mail\n":
            with contextlib.suppress(OSError):
                socket.create_connection(("smtp.invalid", 25))
        self.wfile.write(socket.gethostname().encode() + b" " + line)


socketserver.ThreadingTCPServer(("127.0.0.1", int(sys.argv[1])), Echo).serve_forever()
