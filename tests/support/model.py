"""The scripted model: an Anthropic Messages endpoint on loopback."""

import json
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count

OVERFLOW = {"type": "invalid_request_error", "message": "This model's maximum context length is exceeded."}


def tool(tool_name, /, **arguments):
    return {"tool": tool_name, "arguments": arguments}


def texts(request):
    """Every text that the model is shown in `messages`, tool results included."""

    def walk(content):
        if isinstance(content, str):
            return [content]
        return [text for block in content for text in walk(block.get("text", block.get("content", [])))]

    return walk(request["messages"])


def tool_results(request):
    blocks = [b for m in request["messages"] if isinstance(m["content"], list) for b in m["content"]]
    return ["".join(texts({"messages": [block]})) for block in blocks if block["type"] == "tool_result"]


class Model:
    """Each step of `script` is a text, a `tool(...)`, OVERFLOW, or a function of the request that gives one.

    `side_script` answers our side calls in the same way.
    """

    def __init__(self):
        self.script = deque()
        self.requests = []
        self.side_script = deque()
        self.side_requests = []
        self.compactions = 0
        self.input_tokens = 10
        self._ids = count()
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                answer = model._answer(request, self.headers)
                if answer is OVERFLOW:
                    self.send_response(400)
                    self.send_header("content-type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps({"type": "error", "error": answer}).encode())
                    return
                self.send_response(200)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for kind, data in model._events(answer):
                    self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n".encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request, headers):
        if "x-deepseek-harness-compact" in headers:
            self.compactions += 1
            self.input_tokens = 10
            return "Summary of the earlier conversation."
        if request.get("tools"):
            self.requests.append(request)
            step = self.script.popleft() if self.script else "Done."
        elif "JSON" in str(request.get("system")) and "memor" in str(request.get("system")):
            self.side_requests.append(request)
            step = self.side_script.popleft() if self.side_script else '{"memories": []}'
        else:
            return "A title"
        return step(request) if callable(step) else step

    def _events(self, answer):
        if isinstance(answer, str):
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": answer}, "end_turn"
        else:
            block = {"type": "tool_use", "id": f"call_{next(self._ids)}", "name": answer["tool"], "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(answer["arguments"])}, "tool_use"
        return [
            ("message_start", {"message": {"usage": {"input_tokens": self.input_tokens, "output_tokens": 1}}}),
            ("content_block_start", {"index": 0, "content_block": block}),
            ("content_block_delta", {"index": 0, "delta": delta}),
            ("content_block_stop", {"index": 0}),
            ("message_delta", {"delta": {"stop_reason": stop}, "usage": {"output_tokens": 1}}),
            ("message_stop", {}),
        ]
