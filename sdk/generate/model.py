"""What `deskhand driver schema` says, in the form that each language's emitter works from."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Literal

Schema = dict[str, Any]

# The base of every action's result. ActionResult is that of the operation called `action`.
ACTION_RESULT = "ActionReport"
# TypeScript has a Record of its own.
RENAMED = {"Record": "TraceRecord"}


@dataclass(frozen=True)
class Scalar:
    """`bytes` is base64 on the wire, and `object` is a JSON object with any fields."""

    kind: Literal["string", "integer", "number", "boolean", "bytes", "object", "any"]


@dataclass(frozen=True)
class ListOf:
    item: "Type"


@dataclass(frozen=True)
class Named:
    """One of `Api.records` or `Api.enums`."""

    name: str


@dataclass(frozen=True)
class Choice:
    values: tuple[str, ...]


@dataclass(frozen=True)
class OneOf:
    """Its members differ in their JSON type."""

    members: tuple["Type", ...]


Type = Scalar | ListOf | Named | Choice | OneOf


@dataclass(frozen=True)
class Field:
    """`absent` tells what a missing field means: it is never missing; it is "", 0, false or []; or it has no value."""

    name: str
    type: Type
    absent: Literal["never", "empty", "null"]
    doc: str = dataclasses.field(default="", compare=False)


@dataclass(frozen=True)
class Record:
    """An object. If `is_result`, it is the `data` of an envelope. It also has the fields of its `base`."""

    name: str
    fields: tuple[Field, ...]
    doc: str = ""
    is_result: bool = False
    base: str | None = None


@dataclass(frozen=True)
class Enum:
    name: str
    values: tuple[str, ...]
    doc: str = ""


@dataclass(frozen=True)
class Param:
    """A parameter, under its name on the wire.

    | kind | On the wire |
    |---|---|
    | flag, integer, number, string | As in JSON |
    | duration | Whole milliseconds. The name ends in _ms |
    | choice | One of `choices` |
    | text | What is typed or set: a string, a number or a boolean |
    | strings | A list of strings, or one string |
    | file, files | A path on the caller's machine, or a list of them. An SDK makes them absolute |
    | path | A path on the desktop's machine |
    | numbers | A list of integers such as a point, or "x,y" |
    | place | An address, or a point as for numbers |
    | objects | A list of JSON objects: steps or predicates |

    `group` is "target" for what names a window, "element" for what names an element or a point in it, "action" for
    what all actions take, and otherwise None. `positional` is true if the command line takes it without a flag.
    """

    name: str
    kind: str
    required: bool
    positional: bool
    group: str | None
    choices: tuple[str, ...]
    doc: str


@dataclass(frozen=True)
class Operation:
    """`params` has the positional ones first. `result` names a record."""

    name: str
    doc: str
    params: tuple[Param, ...]
    result: str

    @property
    def takes_window(self) -> bool:
        return any(param.group == "target" for param in self.params)

    @property
    def takes_element(self) -> bool:
        return any(param.name == "on" for param in self.params)


@dataclass(frozen=True)
class Api:
    """`roles` has each word that a selector takes as a role, in lower case without spaces, hyphens or underscores."""

    protocol: int
    operations: tuple[Operation, ...]
    records: tuple[Record, ...]
    enums: tuple[Enum, ...]
    error_codes: tuple[str, ...]
    roles: tuple[str, ...]


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in name.split("_"))


def load(schema: Schema) -> Api:
    types = Types()
    operations = []
    results: list[Record] = []
    actions: list[Record] = []
    for entry in schema["operations"]:
        name, output = entry["name"], entry["output_schema"]
        result = f"{pascal_case(name)}Result"
        operations.append(Operation(name, entry["description"], params_of(entry), result))
        record = Record(result, types.fields(output, output.get("$defs", {})), f"The result of `{name}`", True)
        (actions if entry["is_action"] else results).append(record)
    return Api(
        schema["protocol"],
        tuple(operations),
        (*types.records.values(), *results, *with_common_base(actions)),
        tuple(types.enums.values()),
        tuple(schema["error_codes"]),
        tuple(schema["roles"]),
    )


def params_of(entry: Schema) -> tuple[Param, ...]:
    properties, required = entry["input_schema"]["properties"], entry["input_schema"].get("required", [])
    params = [
        Param(
            name,
            about["kind"],
            name in required,
            about["positional"],
            about["group"],
            tuple(properties[name].get("enum", [])),
            properties[name]["description"],
        )
        for name, about in entry["params"].items()
    ]
    return tuple(sorted(params, key=lambda param: (not param.positional, not param.required)))


def with_common_base(actions: list[Record]) -> list[Record]:
    common = tuple(field for field in actions[0].fields if all(field in other.fields for other in actions))
    base = Record(ACTION_RESULT, common, "What an action did, and how that is known", True)
    return [base] + [
        dataclasses.replace(own, base=base.name, fields=tuple(field for field in own.fields if field not in common))
        for own in actions
    ]


class Types:
    """Converts JSON schemas, and collects the named types that they refer to."""

    def __init__(self) -> None:
        self.records: dict[str, Record] = {}
        self.enums: dict[str, Enum] = {}
        self.seen: dict[str, Schema] = {}

    def fields(self, schema: Schema, defs: Schema) -> tuple[Field, ...]:
        if variants := alternatives(schema):
            return merged([self.fields(variant, defs) for variant in variants])
        inherited = self.fields(resolved(schema, defs), defs) if "$ref" in schema else ()
        own = [
            Field(name, self.type(property, defs), absence(name, schema), doc_of(property))
            for name, property in schema.get("properties", {}).items()
        ]
        return (*own, *inherited)

    def type(self, schema: Schema | bool, defs: Schema) -> Type:
        if isinstance(schema, bool):
            return Scalar("any")
        if "$ref" in schema:
            return self.named(schema, defs)
        if values := choices(schema):
            return Choice(values)
        if variants := alternatives(schema):
            if all(is_object(variant, defs) for variant in variants):
                return self.type(narrowest(variants, defs), defs)
            members = tuple(self.type(variant, defs) for variant in variants)
            return members[0] if len(members) == 1 else OneOf(members)
        match json_types(schema):
            case []:
                return Scalar("any")
            case ["array"]:
                return ListOf(self.type(schema["items"], defs))
            case ["string"] if schema.get("contentEncoding") == "base64":
                return Scalar("bytes")
            case ["string" | "integer" | "number" | "boolean" | "object" as kind]:
                return Scalar(kind)
        raise ValueError(f"The generator has no type for {schema}.")

    def named(self, reference: Schema, defs: Schema) -> Type:
        schema, name = resolved(reference, defs), reference["$ref"].rpartition("/")[2]
        name, values = RENAMED.get(name, name), choices(schema)
        if not values and not is_object(schema, defs):
            return self.type(schema, defs)
        if name not in self.seen:
            self.seen[name] = schema
            if values:
                self.enums[name] = Enum(name, values, doc_of(schema))
            else:
                self.records[name] = Record(name, self.fields(schema, defs), doc_of(schema))
        elif self.seen[name] != schema:
            raise ValueError(f"Two different types are called {name}. Give one #[schemars(rename)].")
        return Named(name)


def resolved(schema: Schema, defs: Schema) -> Schema:
    return defs[schema["$ref"].rpartition("/")[2]] if "$ref" in schema else schema


def doc_of(schema: Schema | bool) -> str:
    return "" if isinstance(schema, bool) else " ".join(schema.get("description", "").split())


def json_types(schema: Schema) -> list[str]:
    """Without null."""
    kinds = schema.get("type", [])
    return [kind for kind in ([kinds] if isinstance(kinds, str) else kinds) if kind != "null"]


def alternatives(schema: Schema) -> list[Schema]:
    """Without null."""
    return [own for own in schema.get("oneOf", []) + schema.get("anyOf", []) if own.get("type") != "null"]


def choices(schema: Schema) -> tuple[str, ...]:
    """The strings that the schema allows, if it lists them."""
    if variants := [choices(variant) for variant in alternatives(schema)]:
        return sum(variants, ()) if all(variants) else ()
    values = [*schema.get("enum", []), schema.get("const")]
    return tuple(value for value in values if isinstance(value, str))


def is_object(schema: Schema, defs: Schema) -> bool:
    schema = resolved(schema, defs)
    variants = alternatives(schema)
    return all(is_object(variant, defs) for variant in variants) if variants else "properties" in schema


def narrowest(objects: list[Schema], defs: Schema) -> Schema:
    """The one whose fields all the others have too."""
    names = [set(resolved(own, defs).get("properties", {})) for own in objects]
    for own, own_names in zip(objects, names, strict=True):
        if all(own_names <= other for other in names):
            return own
    raise ValueError(f"The generator cannot tell {objects} apart. Give their union a name.")


def absence(name: str, parent: Schema) -> Literal["never", "empty", "null"]:
    schema = parent["properties"][name]
    if isinstance(schema, bool):
        return "null"
    if "null" in schema.get("type", []) or {"type": "null"} in schema.get("anyOf", []):
        return "null"
    if name in parent.get("required", []):
        return "never"
    # A count is left out when it is 0. Another number, such as a pid, is left out when there is none.
    is_count = schema.get("format") == "uint"
    has_empty = json_types(schema) in (["string"], ["boolean"], ["array"]) and not choices(schema)
    return "empty" if is_count or has_empty else "null"


def merged(variants: list[tuple[Field, ...]]) -> tuple[Field, ...]:
    """A union of objects becomes one object with all their fields, which is easier to use than narrowing."""
    fields = []
    for name in dict.fromkeys(field.name for variant in variants for field in variant):
        same = [field for variant in variants for field in variant if field.name == name]
        kinds, absences = [field.type for field in same], {field.absent for field in same}
        kind = kinds[0]
        if all(isinstance(own, Choice) for own in kinds):
            kind = Choice(tuple(value for own in kinds if isinstance(own, Choice) for value in own.values))
        elif len(set(kinds)) > 1:
            raise ValueError(f"The variants of a union give {name} different types.")
        absent: Literal["never", "empty", "null"] = "null"
        if absences == {"never"} and len(same) == len(variants):
            absent = "never"
        elif "empty" in absences and "null" not in absences:
            absent = "empty"
        fields.append(Field(name, kind, absent, same[0].doc))
    return tuple(fields)
