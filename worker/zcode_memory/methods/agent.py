"""What the bridge asks in every turn. These calls must stay quick."""

from zcode_memory.agent import file_tools
from zcode_memory.agent.context import context_text
from zcode_memory.service import Call, Json
from zcode_memory.store import files


def context(call: Call, params: Json) -> Json:
    keys = call.keys(params, remember=True)
    folder = call.catalog.memory_dir(keys[0])
    folder.mkdir(parents=True, exist_ok=True)
    text = context_text(call.catalog, keys, call.service.options.agent_writes)
    return {"key": keys[0], "memoryDir": str(folder), "text": text}


def prepare_write(call: Call, params: Json) -> Json:
    keys = call.keys(params)
    # In any project, and whatever the rule says: the user may approve a write that we would not.
    if located := file_tools.locate(call.catalog, params["path"]):
        key, name = located
        if file := call.catalog.read(key, name, files.MAX_READ_BYTES):
            call.editor(key).remember(name, file.data, "tool")
    allowed = call.service.options.agent_writes
    return {"allowedDir": file_tools.allowed_dir(call.catalog, keys, params["path"]) if allowed else None}


def review_write(call: Call, params: Json) -> Json:
    keys, located = call.keys(params), file_tools.locate(call.catalog, params["path"])
    return {"text": file_tools.review(call.catalog, *located) if located and located[0] in keys else ""}
