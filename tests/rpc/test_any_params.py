"""Params that fit the contract's types but are odd never cause an `internal` error."""

import random

from tests.support.stores import KEY, folder_of, memory, put
from tests.support.worker import validator_for
from zcode_memory.api.contract import CONTRACT
from zcode_memory.api.contract import method as method_named
from zcode_memory.errors import CodedError

ODD = ["", " ", ".", "..", "a", "a.md", "MEMORY.md", "a.md/b.md", "\0", "\ud800", "x" * 5000, "中\n文", "-", "*", '"']


def test_odd_params_get_a_coded_answer(worker, tmp_path, folder, zcode):
    put(folder, {"a.md": memory("A"), "MEMORY.md": "- [a](a.md)\n"})
    put(folder_of(zcode), {"b.md": "b"})
    rng = random.Random(1)
    places = [str(tmp_path / "places" / name) for name in ODD if name != ".."] + [str(folder / "a.md"), str(zcode)]

    def value(field, schema):
        if "enum" in schema:
            return rng.choice(schema["enum"])
        likely = {"key": [KEY] * 20, "arguments": [{"query": rng.choice(ODD)}, {"name": rng.choice(ODD)}] * 10}
        simple = {"integer": [1, 3.0, 10**18], "boolean": [True, False], "array": [[]]}
        is_path = field in ("workspace", "path", "sourceRoot", "sourceDir", "storeRoot")
        return rng.choice(simple.get(str(schema.get("type"))) or ODD + likely.get(field, places * 2 if is_path else []))

    for _ in range(60):
        for method, spec in CONTRACT["methods"].items():
            required = spec["params"].get("required", ())
            fields = {
                f: schema for f, schema in spec["params"]["properties"].items() if f in required or rng.random() < 0.5
            }
            params = {field: value(field, schema) for field, schema in fields.items()}
            envelope = worker.envelope(method, **params)
            assert envelope["ok"] or envelope["error"]["code"] != "internal", (method, params, envelope)


def test_the_workers_check_agrees_with_the_reference_validator():
    rng = random.Random(2)
    values = [None, True, 0, -1, 3.0, 2.5, 10**18, "", " ", "a", "user", "x" * 3000, [], ["a"], [1], [{}], {}, {"a": 1}]
    verdicts = set()
    for name, spec in CONTRACT["methods"].items():
        reference, required = validator_for(spec["params"]), spec["params"].get("required", ())
        for _ in range(150):
            offered = [*spec["params"]["properties"], "other"]
            fields = [field for field in offered if rng.random() < (0.95 if field in required else 0.15)]
            params = {field: rng.choice([*values, *["a"] * 20]) for field in fields}
            try:
                method_named(name).check(params)
                accepted = True
            except CodedError:
                accepted = False
            assert accepted == reference.is_valid(params), (name, params)
            verdicts.add(accepted)
    assert verdicts == {True, False}
