"""The contract's tools and the context, on stdin and stdout."""

import asyncio
import contextlib
import signal
import uuid
from typing import Any, NamedTuple

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server
from mcp.types.version import MODERN_PROTOCOL_VERSIONS

from zcode_memory import __version__
from zcode_memory.api.contract import CONTRACT
from zcode_memory.enums import Tool
from zcode_memory.format.text import well_formed
from zcode_memory.mcp.calls import Calls
from zcode_memory.mcp.roots import Folders
from zcode_memory.projects.roots import create_root
from zcode_memory.runtime import Options, Runtime

Request = ServerRequestContext[Any]

_CONTEXT = types.Resource(
    uri="zcode-memory://context",
    name="context",
    description="How to use this project's memory, and its index as it is now.",
    mime_type="text/markdown",
)
# It comes first, because clients cut long instructions and the index is at the end.
_IF_CUT = "If this text is cut short and you have the index nowhere else, memory_search without a query lists it.\n"
_OFF = "The user has switched this memory off, with enabled: false in dsh's config."
_REPLACES = "The memory tools, this call included, use the memory below. Disregard any other index you were given.\n"


def serve(options: Options, workspace: str | None) -> None:
    # The SDK's read of stdin outlasts a KeyboardInterrupt. A write is safe to stop at any point.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if not options.enabled:
        asyncio.run(_serve_nothing())
        return
    runtime = Runtime(options)
    create_root(runtime.settings)
    with contextlib.closing(Calls(runtime)) as calls:
        asyncio.run(_Connection(calls, Folders(workspace)).run())


async def _serve_nothing() -> None:
    """Stay up with no tools, since a client reports a server that exits as broken."""

    async def no_tools(_: Request, __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[])

    server: Server[Any] = Server("zcode-memory", version=__version__, instructions=_OFF, on_list_tools=no_tools)
    async with stdio_server() as (source, sink):
        await server.run(source, sink, server.create_initialization_options())


class _Context(NamedTuple):
    memory_dir: str | None
    """This is None when the context could not be loaded."""
    text: str


class _Connection:
    def __init__(self, calls: Calls, folders: Folders) -> None:
        self._calls = calls
        self._folders = folders
        self._conversation = f"mcp-{uuid.uuid4().hex[:12]}"
        self._opening = _Context(None, "")
        self._told: _Context | None = None
        """The context that the model was last given."""
        self._server: Server[Any] = Server(
            "zcode-memory",
            version=__version__,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_read_resource=self._read_resource,
        )
        self._server.add_request_handler("server/discover", types.RequestParams, self._discover)

    async def run(self) -> None:
        async with stdio_server() as (source, sink):
            self._opening = await self._context(self._folders.at_start)
            self._server.instructions = _IF_CUT + self._opening.text
            self._calls.warm_up(self._folders.at_start)
            await self._server.run(source, sink, self._server.create_initialization_options())

    async def _discover(self, request: Request, _: types.RequestParams) -> types.DiscoverResult:
        self._told = self._opening
        return types.DiscoverResult(
            supported_versions=list(MODERN_PROTOCOL_VERSIONS),
            capabilities=self._server.get_capabilities(protocol_version=request.protocol_version),
            instructions=self._server.instructions,
        )

    async def _list_tools(self, _: Request, __: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=name,
                description=tool["description"],
                input_schema=tool["parameters"],
                annotations=types.ToolAnnotations(read_only_hint=name == Tool.MEMORY_SEARCH, open_world_hint=False),
                # Claude Code would otherwise show only their names until the model searches for them.
                _meta={"anthropic/alwaysLoad": True},
            )
            for name, tool in CONTRACT["tools"].items()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, request: Request, params: types.CallToolRequestParams
    ) -> types.CallToolResult | types.InputRequiredResult:
        folder = await self._folders.of(request, params)
        if not isinstance(folder, str):
            return folder
        context = await self._context(folder)
        reply = await self._calls.run(
            "runTool",
            workspace=folder,
            tool=params.name,
            arguments=params.arguments or {},
            conversation=self._conversation,
        )
        texts = [reply["value"]["text"] if reply["ok"] else reply["error"]["message"]]
        # A handshake always brings the instructions; `server/discover` is optional.
        told = self._told or (None if request.protocol_version in MODERN_PROTOCOL_VERSIONS else self._opening)
        if told is None or told.memory_dir != context.memory_dir:
            texts.append(_REPLACES + context.text)
            self._told = context
        content = types.TextContent(text=well_formed("\n\n".join(texts)))
        return types.CallToolResult(content=[content], is_error=not reply["ok"])

    async def _list_resources(self, _: Request, __: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=[_CONTEXT])

    async def _read_resource(
        self, request: Request, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult | types.InputRequiredResult:
        if params.uri != _CONTEXT.uri:
            raise MCPError(types.INVALID_PARAMS, f"The only resource is {_CONTEXT.uri}.")
        folder = await self._folders.of(request, params)
        if not isinstance(folder, str):
            return folder
        text = (await self._context(folder)).text
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=_CONTEXT.uri, mime_type=_CONTEXT.mime_type, text=text)]
        )

    async def _context(self, folder: str) -> _Context:
        reply = await self._calls.run("context", workspace=folder)
        if reply["ok"]:
            return _Context(reply["value"]["memoryDir"], well_formed(reply["value"]["text"]))
        return _Context(None, well_formed(f"The memory of {folder} could not be loaded: {reply['error']['message']}"))
