"""Servers on the loopback interface, for tests of live input."""

import base64
import contextlib
import re
import select
import socket
import socketserver
import ssl
import struct
import subprocess
import threading
import time

RATE = 25
SDP_DESCRIPTION = (
    "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=test\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\n"
    "a=rtpmap:96 H264/90000\r\na=fmtp:96 packetization-mode=1\r\na=control:track\r\n"
)


def split_frames(stream):
    """The NAL units of each frame of raw H.264 that has access unit delimiters."""
    frames = []
    for unit in re.split(b"\0?\0\0\1", stream)[1:]:
        if unit[0] & 0x1F == 9:
            frames.append([])
        else:
            frames[-1].append(unit)
    return frames


class MockRtspCamera:
    """Sends each of `streams` to one client in real time, then disconnects.

    After the last stream, the connection stays open and idle.
    """

    def __init__(self, streams, login, tls_context=None):
        self._tls_context = tls_context
        self._streams = [split_frames(stream) for stream in streams]
        self._credentials = "Basic " + base64.b64encode(login.encode()).decode()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._thread = threading.Thread(target=self._serve_clients, daemon=True)
        self.host = f"127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._thread.join(timeout=30)
        self._listener.close()

    def _serve_clients(self):
        with contextlib.suppress(OSError):
            while self._streams:
                connection, _ = self._listener.accept()
                if self._tls_context:
                    connection = self._tls_context.wrap_socket(connection, server_side=True)
                with (
                    connection,
                    connection.makefile(newline="\r\n", encoding="latin-1") as requests,
                ):
                    if self._handle_requests_until_play(connection, requests):
                        self._send_frames(connection, self._streams.pop(0))
                    if not self._streams:
                        requests.read()

    def _handle_requests_until_play(self, connection, requests):
        while request := requests.readline():
            headers = dict(
                line.split(": ", 1) for line in iter(lambda: requests.readline().strip(), "")
            )
            method = request.split()[0]
            status, body = "200 OK", SDP_DESCRIPTION if method == "DESCRIBE" else ""
            lines = [f"CSeq: {headers['CSeq']}", "Session: 1"]
            if headers.get("Authorization") != self._credentials:
                status, body = "401 Unauthorized", ""
                lines.append('WWW-Authenticate: Basic realm="test"')
            elif method == "SETUP":
                lines.append("Transport: RTP/AVP/TCP;unicast;interleaved=0-1")
            reply = [f"RTSP/1.0 {status}", *lines, f"Content-Length: {len(body)}", "", body]
            connection.sendall("\r\n".join(reply).encode())
            if method == "PLAY":
                return True
        return False

    @staticmethod
    def _send_frames(connection, frames):
        start_time, sequence = time.monotonic(), 0
        for index, units in enumerate(frames):
            time.sleep(max(0, start_time + index / RATE - time.monotonic()))
            for unit in units:
                sequence += 1
                kind = 96 | (0x80 if unit is units[-1] else 0)
                packet = (
                    struct.pack("!BBHII", 0x80, kind, sequence, index * 90000 // RATE, 1) + unit
                )
                connection.sendall(struct.pack("!cBH", b"$", 0, len(packet)) + packet)


def create_tls_context(certificate_path, subject_name):
    """Writes a self-signed certificate for `subject_name`, such as "IP:127.0.0.1"."""
    key_path = certificate_path.with_suffix(".key")
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    outputs = ["-keyout", key_path, "-out", certificate_path]
    extension = ["-addext", f"subjectAltName={subject_name}"]
    subprocess.run([*command.split(), *outputs, *extension], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate_path, key_path)
    return context


@contextlib.contextmanager
def serve_connections(handle_connection):
    """Calls `handle_connection(socket)` for each client, and yields the server's port."""

    def handle_client(connection, *_):
        with contextlib.suppress(OSError):
            handle_connection(connection)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handle_client) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server.server_address[1]
        finally:
            server.shutdown()


def serve_https(body, tls_context):
    def send_response(connection):
        with tls_context.wrap_socket(connection, server_side=True) as client:
            client.recv(65536)
            client.sendall(b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body))

    return serve_connections(send_response)


def serve_proxy(target_port, requests):
    """An HTTP proxy that tunnels only to `target_port`, and appends each request to `requests`."""

    def relay_bytes(client):
        requests.append(client.recv(65536).decode())
        with socket.create_connection(("127.0.0.1", target_port)) as server:
            client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                (server if source is client else client).sendall(data)

    return serve_connections(relay_bytes)
