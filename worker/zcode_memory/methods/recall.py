"""Ranked recall, for people and for prompts."""

from zcode_memory.agent.recall_text import recall_message
from zcode_memory.format.index_load import load_index
from zcode_memory.format.names import is_index
from zcode_memory.format.text import one_line
from zcode_memory.search.ranking import AUTO_LIMIT, Ranker
from zcode_memory.search.recalled import Recalled
from zcode_memory.service import Call, Json
from zcode_memory.store.listing import Listing

_EXCERPT_CHARACTERS = 400


def recall(call: Call, params: Json) -> Json:
    listings = call.catalog.require(call.keys(params))
    memories = ranked(call, listings, params["query"], int(params.get("limit", 10)), params.get("auto", False))
    return {
        "memories": [
            {
                "key": memory.key,
                "name": memory.name,
                "description": memory.header.description or "",
                "score": round(memory.score, 3),
                "excerpt": memory.excerpt(_EXCERPT_CHARACTERS),
            }
            for memory in memories
        ]
    }


def recall_for_prompt(call: Call, params: Json) -> Json:
    # Visible ones drop out after the choice, so that weaker memories do not move up in their place.
    best = ranked(call, own_listings(call, params), params["prompt"], AUTO_LIMIT, auto=True)
    new = {f"{memory.name}@{memory.version}": memory for memory in best}
    for seen in params.get("visible", ()):
        new.pop(seen, None)
    return {"text": recall_message(list(new.values())) if new else "", "shown": list(new)}


def run_command(call: Call, params: Json) -> Json:
    listings, query = own_listings(call, params), params["input"].strip()
    if query:
        lines = [
            f"{memory.name}: {one_line(memory.header.description or '', 200)}\n  {one_line(memory.excerpt(200), 200)}"
            for memory in ranked(call, listings, query, 10)
        ]
        return {"text": "\n".join(lines) or f"No memory matches {one_line(query, 100)!r}."}
    parts = [_overview(call, listing) for listing in listings] or ["This project has no memories yet."]
    return {"text": "\n\n".join([*parts, "Type /memory and some words to search."])}


def own_listings(call: Call, params: Json) -> list[Listing]:
    return [listing for key in call.keys(params) if (listing := call.catalog.find(key))]


def ranked(call: Call, listings: list[Listing], query: str, limit: int, auto: bool = False) -> list[Recalled]:
    matches = call.service.cache(Ranker).rank(listings, query, limit, auto, call.job)
    return [Recalled.read(match.key, match.entry, match.score, match.passage) for match in matches]


def _overview(call: Call, listing: Listing) -> str:
    index = load_index(call.catalog.read_index(listing.key))
    count = sum(not is_index(entry.name) for entry in listing.entries)
    usage = index.overflow if index.truncated else f"Index lines loaded into each new conversation: {index.lines}"
    return f"Memories: {count}, in {listing.folder}\n{usage}\n\n{index.text}".rstrip()
