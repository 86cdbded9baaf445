"""A mirror of Hugging Face on loopback. It also answers as an HTTP proxy."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.embedding import published_files
from zcode_memory.recall.embeddings.model import REPOSITORY, REVISION

FIRST_PART = 40 << 20
_BLOCK = 1 << 20


class Mirror:
    def __init__(self):
        self.requests = []
        self.answer = None
        """A status and a body, to give instead of the file."""
        self.knows_ranges = True
        self.flowing = threading.Event()
        """While it is clear, a file stalls after its first part."""
        self.flowing.set()
        self.breaks = 0
        """So many connections are cut after the first part."""
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.mirror = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def serve_files(self):
        self.folder = published_files()
        return self

    def ranges(self):
        return [headers["Range"] for _, headers in self.requests]

    def close(self):
        self.flowing.set()
        self._server.shutdown()
        self._server.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server.mirror
        mirror.requests.append((self.path, self.headers))
        with contextlib.suppress(ConnectionError):
            if mirror.answer:
                status, body = mirror.answer
                self._begin(status, len(body))
                self.wfile.write(body)
            else:
                self._send_file(mirror)

    def _send_file(self, mirror):
        path = mirror.folder / urlsplit(self.path).path.removeprefix(f"/{REPOSITORY}/resolve/{REVISION}/")
        wanted = mirror.knows_ranges and self.headers["Range"]
        start, size = int(wanted.removeprefix("bytes=").rstrip("-")) if wanted else 0, path.stat().st_size
        self._begin(206 if wanted else 200, size - start, wanted and f"bytes {start}-{size - 1}/{size}")
        with path.open("rb") as file:
            file.seek(start)
            while block := file.read(_BLOCK):
                if file.tell() > FIRST_PART:
                    mirror.flowing.wait()
                    if mirror.breaks:
                        mirror.breaks -= 1
                        return
                self.wfile.write(block)

    def _begin(self, status, length, part=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length))
        if part:
            self.send_header("Content-Range", part)
        self.end_headers()

    def log_message(self, *_):
        pass
