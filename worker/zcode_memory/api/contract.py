"""The contract: loading it, and checking a request against it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import fastjsonschema
import msgspec
import orjson

from zcode_memory import resources
from zcode_memory.api import params as param_types
from zcode_memory.enums import ErrorCode, Tool
from zcode_memory.errors import CodedError
from zcode_memory.format.replies import as_list
from zcode_memory.runtime import Call

T = TypeVar("T")

CONTRACT: dict[str, Any] = orjson.loads(resources.CONTRACT.read_bytes())
PREFIX = f"{CONTRACT['namespace']}/"


@dataclass(frozen=True, slots=True)
class Method:
    handler: Callable[[Call, Any], object]
    params_type: type
    check: Callable[[Any], None]
    spec: dict[str, Any]

    def parse(self, params: Any) -> object:
        self.check(params)
        schema = self.spec["params"]
        if {"key", "workspace"} <= schema["properties"].keys() - schema.get("required", ()):
            given = len({"key", "workspace"} & params.keys())
            if given == 2 or (given == 0 and not self.spec.get("anyProject")):
                raise CodedError(ErrorCode.REQUEST_INVALID, "Give either key or workspace.", field="key")
        return _typed(params, self.params_type)


@cache
def method(name: str) -> Method:
    """Return a method, importing its handler's module on first use."""
    spec = CONTRACT["methods"][name]
    module = import_module(f"zcode_memory.api.handlers.{spec['group']}")
    handler = getattr(module, re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name))
    return Method(handler, getattr(param_types, f"{name[0].upper()}{name[1:]}Params"), _checker(spec["params"]), spec)


def name_of(params: msgspec.Struct) -> str:
    """Return the name of the method that takes these params."""
    name = type(params).__name__.removesuffix("Params")
    return name[0].lower() + name[1:]


def tool_arguments(tool: Tool, arguments: Any, kind: type[T]) -> T:
    schema = CONTRACT["tools"][tool]["parameters"]
    if isinstance(arguments, dict):
        # Models fill the fields that they do not need with null or "", quote numbers and lists, and ask for too many.
        unused = [
            name for name in schema["properties"].keys() - schema["required"] if arguments.get(name) in (None, "")
        ]
        fields = schema["properties"]
        arguments = {
            name: _as_meant(value, fields.get(name, {})) for name, value in arguments.items() if name not in unused
        }
    _tool_checker(tool)(arguments)
    return _typed(arguments, kind)


def _as_meant(value: object, schema: dict[str, Any]) -> object:
    if schema.get("type") == "array" and isinstance(value, str):
        return as_list(value)
    if schema.get("type") != "integer" or not re.fullmatch(r"\d{1,18}", str(value).strip(), re.ASCII):
        return value
    return max(schema["minimum"], min(int(str(value)), schema["maximum"]))


def _typed(checked: Any, kind: type[T]) -> T:
    try:
        return msgspec.convert(checked, kind, strict=False)  # To JSON Schema, 3.0 is an integer.
    except msgspec.ValidationError as error:
        raise CodedError(ErrorCode.REQUEST_INVALID, f"{error}.", field="") from None


@cache
def _tool_checker(tool: Tool) -> Callable[[Any], None]:
    return _checker(CONTRACT["tools"][tool]["parameters"])


def _checker(schema: dict[str, Any]) -> Callable[[Any], None]:
    validate = fastjsonschema.compile(_inlined(schema), use_default=False)

    def check(value: Any) -> None:
        try:
            validate(value)
        except fastjsonschema.JsonSchemaValueException as error:
            field, problem = _explain(error)
            raise CodedError(ErrorCode.REQUEST_INVALID, f"{field or 'params'} {problem}.", field=field) from None

    return check


def _inlined(schema: Any) -> Any:
    """Inline the references. Given all definitions, the library walks them for each method, which is slow."""
    if not isinstance(schema, dict):
        return schema
    if reference := schema.get("$ref"):
        schema = {**CONTRACT["$defs"][reference.removeprefix("#/$defs/")], **schema}
    return {keyword: _inlined(part) for keyword, part in schema.items() if keyword != "$ref"}


def _explain(error: fastjsonschema.JsonSchemaValueException) -> tuple[str, str]:
    """The library's messages quote every unknown name, which may be megabytes of a user's text."""
    path, rule, schema, instance = error.path[1:], error.rule_definition, error.definition, error.value
    match error.rule:
        case "required":
            path.append(next(name for name in rule if name not in instance))
            problem = "is required"
        case "additionalProperties":
            path.append(next(name[:80] for name in instance if name not in schema["properties"]))
            problem = f"is not a known field (known: {', '.join(schema['properties']) or 'none'})"
        case "type":
            problem = f"must be of type {rule if isinstance(rule, str) else ' or '.join(rule)}"
        case "enum":
            problem = f"must be one of {', '.join(rule)}"
        case "pattern":
            problem = "must not be blank"
        case keyword:
            problem = f"breaks the limit {keyword} = {rule}"
    return ".".join(path), problem
