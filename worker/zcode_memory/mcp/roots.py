"""Which folder a request is about: the user's choice, the client's roots or the working folder. Never the model's."""

import logging
import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import MCPError, types
from mcp.server import ServerRequestContext
from mcp.types.version import MODERN_PROTOCOL_VERSIONS
from pydantic import ValidationError

_ANSWER_SECONDS = 5
_ROOTS = "roots"
_NO_ROOTS_YET = "The client has not named its project yet. Try again, or start the server with --workspace."
_log = logging.getLogger(__name__)


class Folders:
    def __init__(self, chosen: str | None) -> None:
        self._chosen = chosen
        self.at_start = chosen or os.getcwd()
        self._latest: str | None = None

    async def of(
        self, request: ServerRequestContext[Any], params: types.InputResponseRequestParams
    ) -> str | types.InputRequiredResult:
        """Return a request's folder. The client is asked each time, since it need not announce a change of roots."""
        capabilities = request.session.client_capabilities
        if self._chosen or not capabilities or capabilities.roots is None:
            return self.at_start
        if request.protocol_version not in MODERN_PROTOCOL_VERSIONS:
            answer: object = await self._listed(request)
        elif params.input_responses is None and params.request_state is None:
            return types.InputRequiredResult(input_requests={_ROOTS: types.ListRootsRequest()}, request_state=_ROOTS)
        else:
            answer = (params.input_responses or {}).get(_ROOTS)
        # A client that fails to answer stays in its project.
        if isinstance(answer, types.ListRootsResult):
            self._latest = self._among([path for root in answer.roots if (path := _path(str(root.uri)))])
        return self._latest or self.at_start

    async def _listed(self, request: ServerRequestContext[Any]) -> types.ListRootsResult | None:
        try:
            return await request.session.send_request(types.ListRootsRequest(), types.ListRootsResult, _ANSWER_SECONDS)
        except (MCPError, ValidationError) as error:
            _log.warning("The client did not list its roots: %s", error)
            # Its roots may yet come, and a note saved under the working folder would then be out of sight.
            if self._latest is None and isinstance(error, MCPError) and error.code == types.REQUEST_TIMEOUT:
                raise MCPError(types.REQUEST_TIMEOUT, _NO_ROOTS_YET) from None
            return None

    def _among(self, folders: list[str]) -> str:
        here = Path(self.at_start).resolve()
        holding = [folder for folder in folders if here.is_relative_to(os.path.realpath(folder))]
        return max(holding, key=len) if holding else next(iter(folders), self.at_start)


def _path(uri: str) -> str | None:
    parts = urlsplit(uri)
    host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
    try:
        # VS Code escapes the colon of a drive, which url2pathname would then miss.
        path = url2pathname(host + parts.path.replace("%3A", ":").replace("%3a", ":"))
    except OSError:
        return None
    return os.path.normpath(path) if os.path.isabs(path) and "\0" not in path else None
