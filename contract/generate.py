"""Writes the worker's enums, params and results from the contract: `uv run contract/generate.py`."""

import ast
import json
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from datamodel_code_generator import DataModelType, InputFileType, LiteralType, PythonVersion, generate

Schema = dict[str, Any]

PACKAGE = Path(__file__).parents[1] / "worker" / "zcode_memory"
_CONTRACT = json.loads(Path(__file__).with_name("zcode-memory.schema.json").read_text(encoding="utf-8"))
_ENUMS = {name: schema for name, schema in _CONTRACT["$defs"].items() if "enum" in schema}
# The contract has checked these before a value is converted.
_CHECKS = ("pattern", "minimum", "maximum", "maxLength", "maxItems", "additionalProperties")
_REQUESTS = PACKAGE / "api" / "request.py"
# A result that has all the fields of one of these derives from it. Each stands after its own base.
_RESULT_BASES = ("MemoryRef", "File", "Report")
_STRUCT_OPTIONS = {"rename": "camel", "omit_defaults": True}


def modules() -> dict[Path, str]:
    methods, shared = _CONTRACT["methods"].items(), _CONTRACT["$defs"]
    params = {f"{_class_name(name)}Params": method["params"] for name, method in methods}
    params |= {f"{_class_name(name)}Arguments": tool["parameters"] for name, tool in _CONTRACT["tools"].items()}
    params |= {name: shared[name] for name in shared.keys() - _ENUMS if f'/{name}"' in json.dumps(params)}
    results = {f"{_class_name(name)}Result": method["result"] for name, method in methods}
    results = {name: schema for name, schema in results.items() if "properties" in schema}
    users = json.dumps([shared, [method["result"] for _, method in methods]])
    results |= {name: shared[name] for name in shared.keys() - _ENUMS if f'/{name}"' in users}
    enums = {name: schema["enum"] for name, schema in _ENUMS.items()} | {"ErrorCode": list(_CONTRACT["errors"])}
    return {
        PACKAGE / "enums.py": _module(
            "The contract's codes, actions and choices.",
            {name: {"type": "string", "enum": values} for name, values in enums.items()},
            DataModelType.DataclassesDataclass,
            capitalise_enum_members=True,
        ),
        PACKAGE / "api" / "params.py": _with_request_bases(
            _module(
                "What each method and tool is given.",
                {name: _with_defaults(_linked(schema)) for name, schema in params.items()},
                DataModelType.MsgspecStruct,
                apply_default_values_for_required_fields=True,
                extra_template_data=defaultdict(dict, {"#all#": {"base_class_kwargs": _STRUCT_OPTIONS}}),
                keyword_only=True,
            )
        ),
        PACKAGE / "api" / "results.py": _with_result_bases(
            _module(
                "What each method answers.",
                _linked(results),
                DataModelType.TypingTypedDict,
                enum_field_as_literal=LiteralType.All,
            )
        ),
    }


def _with_request_bases(module: str) -> str:
    """Derive each method's params from the base that has its common fields, and name the result that goes with them."""
    imports = "from typing import TYPE_CHECKING\n"
    imports += "from zcode_memory.api.request import ProjectRequest, Request, WriteRequest\n"
    # Ruff does not see a name that is used in a quoted type argument.
    for_checkers = "if TYPE_CHECKING:\n    from zcode_memory.api import results  # noqa: F401\n"
    module = module.replace("\nclass ", f"\n{imports}{for_checkers}class ", 1)
    bases = _fields(_REQUESTS.read_text(encoding="utf-8"))
    bases["WriteRequest"] += bases["ProjectRequest"]
    classes = _fields(module)
    for name, method in _CONTRACT["methods"].items():
        options = method["result"].get("oneOf", [method["result"]])
        names = [option.get("$ref", f"{_class_name(name)}Result").rpartition("/")[2] for option in options]
        result = " | ".join(f"results.{option}" for option in names)
        params = f"{_class_name(name)}Params"
        base = _largest_base(classes[params], bases)
        own = [field for field in classes[params] if field not in bases[base]]
        module = _redefined(module, params, f'{base}["{result}"], kw_only=True', own)
    return _formatted(module)


def _with_result_bases(module: str) -> str:
    """Derive each result from the definition that it extends. JSON Schema cannot extend an object that is closed."""
    classes = _fields(module)
    bases: dict[str, list[str]] = {"TypedDict": []}
    definitions = ""
    for name in (*_RESULT_BASES, *(name for name in classes if name not in _RESULT_BASES)):
        base = _largest_base(classes[name], bases)
        module = _redefined(module, name, base, [field for field in classes[name] if field not in bases[base]])
        if name in _RESULT_BASES:
            bases[name] = classes[name]
            before, definition, after = re.split(_class_pattern(name), module)
            module, definitions = before + after, definitions + definition
    return _formatted(module.replace("\nclass ", f"\n{definitions}class ", 1))


def _fields(module: str) -> dict[str, list[str]]:
    """Return the source of each class's own fields, by the name of the class."""
    return {
        node.name: [ast.unparse(field) for field in node.body if isinstance(field, ast.AnnAssign)]
        for node in ast.parse(module).body
        if isinstance(node, ast.ClassDef)
    }


def _largest_base(fields: list[str], bases: dict[str, list[str]]) -> str:
    return max((name for name in bases if set(bases[name]) <= set(fields)), key=lambda name: len(bases[name]))


def _class_pattern(name: str) -> str:
    return rf"(?m)^(class {name}\(.*\n(?:[ )].*\n)+)"


def _redefined(module: str, name: str, bases: str, fields: list[str]) -> str:
    body = "".join(f"    {field}\n" for field in fields or ["pass"])
    return re.sub(_class_pattern(name), lambda _: f"class {name}({bases}):\n{body}", module)


def _header(summary: str) -> str:
    return f'"""{summary} Generated by `uv run contract/generate.py`; do not edit."""'


def _class_name(name: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in name.split("_"))


def _snake_case(name: str) -> str:
    return re.sub("(?=[A-Z])", "_", name).lower()


def _linked(schema: Any) -> Any:
    """Return the schema with its enums taken from enums.py."""
    if isinstance(schema, list):
        return [_linked(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    for name, enum in _ENUMS.items():
        if schema.get("$ref") == f"#/$defs/{name}" or schema.get("enum") == enum["enum"]:
            return {"type": "object", "customTypePath": f"zcode_memory.enums.{name}"}
    is_prose = isinstance(schema.get("description"), str)
    dropped = (*_CHECKS, "description") if is_prose else _CHECKS
    return {key: _linked(value) for key, value in schema.items() if key not in dropped}


def _with_defaults(schema: Schema) -> Schema:
    """An absent field is false or None. Only where null means something else is it UNSET."""
    fields = {}
    for name, field in schema["properties"].items():
        kind = field.get("type")
        if name in schema.get("required", ()) or "default" in field or isinstance(kind, list):
            fields[name] = field
        elif kind == "boolean":
            fields[name] = field | {"default": False}
        else:
            fields[name] = {"anyOf": [field, {"type": "null"}], "default": None}
    # The generator makes every field UNSET that is not listed as required.
    settled = [name for name, field in fields.items() if "default" in field or name in schema.get("required", ())]
    return {
        "type": "object",
        "properties": {_snake_case(name): field for name, field in fields.items()},
        "required": list(map(_snake_case, settled)),
    }


def _module(summary: str, definitions: Schema, kind: DataModelType, **options: Any) -> str:
    source = generate(
        json.dumps({"$defs": dict(sorted(definitions.items()))}),
        input_file_type=InputFileType.JsonSchema,
        output_model_type=kind,
        target_python_version=PythonVersion.PY_311,
        custom_file_header=_header(summary),
        skip_root_model=True,
        parent_scoped_naming=True,
        formatters=[],
        **options,
    )
    return _formatted(str(source))


def _formatted(text: str) -> str:
    for command in (["format"], ["check", "--fix", "--quiet"]):
        ruff = [sys.executable, "-m", "ruff", *command, "--stdin-filename", str(PACKAGE / "generated.py")]
        text = subprocess.run(ruff, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout
    return text


if __name__ == "__main__":
    for path, module in modules().items():
        path.write_text(module, encoding="utf-8", newline="\n")
