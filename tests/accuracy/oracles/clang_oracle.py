"""The calls of a C or C++ project, as libclang sees them. Source files come on standard input.

A call counts if the caller's own text spells its name. One that only a macro's body spells, an operator
and an implicit conversion are mentions. A name that is called where the compiler does not look, in a
branch that is switched off or an argument that a macro drops, is unknown.
"""

import json
import os
import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from clang.cindex import Config, Cursor, Index, conf
from clang.cindex import CursorKind as K

Config.set_library_file("libclang-14.so.1")

METHODS = (K.CXX_METHOD, K.CONSTRUCTOR, K.DESTRUCTOR, K.CONVERSION_FUNCTION)
FUNCTIONS = (K.FUNCTION_DECL, K.FUNCTION_TEMPLATE, *METHODS)
CALLED = re.compile(rb"(\w+)\s*(?:<[^;(){}]*>\s*)?\)?\s*\(")
NOT_CODE = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)


def emit(record: str, **fields: object) -> None:
    print(json.dumps({"record": record, **fields}))


def own_path(cursor: Cursor) -> str | None:
    file = cursor.location.file
    return os.path.normpath(file.name) if file and not os.path.isabs(file.name) else None


def key(function: Cursor) -> str:
    """The same for a prototype and its definition, and for a template and its instances."""
    template = conf.lib.clang_getSpecializedCursorTemplate(function)
    if template is not None and template.location == function.location:
        return key(template)
    return str(function.get_usr())


def definitions(cursor: Cursor) -> Iterator[Cursor]:
    for child in filter(own_path, cursor.get_children()):
        if child.kind not in FUNCTIONS:
            yield from definitions(child)
        elif child.is_definition() or child.is_pure_virtual_method():
            yield child


def uses(function: Cursor, text: bytes) -> Iterator[tuple[str, str, int, str]]:
    """Each as `call` or `mention`, a name, a line, and the key of the target."""
    body = NOT_CODE.sub(b" ", text[function.location.offset + len(function.spelling) :])
    spelled, seen = {name.decode() for name in CALLED.findall(body)}, set()
    for cursor in function.walk_preorder():
        if cursor.kind not in (K.CALL_EXPR, K.DECL_REF_EXPR, K.MEMBER_REF_EXPR):
            continue
        target, line = cursor.referenced, cursor.location.line
        is_function = target is not None and target.kind in FUNCTIONS
        name = target.spelling if target is not None else cursor.spelling
        if cursor.kind == K.CALL_EXPR and name in spelled:
            seen.add(name)
            is_dependent = target is None or target.kind == K.OVERLOADED_DECL_REF
            outcome = key(target) if is_function else "unknown" if is_dependent else "external"
            yield "call", name, line, outcome
        elif is_function:
            yield "mention", name, line, key(target)
    for name in spelled - seen:
        yield "call", name, function.location.line, "unknown"


def main() -> None:
    emit("meta", compiler="clang 14")
    index, flags = Index.create(), shlex.split(os.environ.get("CFLAGS", ""))
    ids: dict[str, list[str]] = {}
    found: dict[str, list[tuple[str, str, int, str]]] = {}
    constructors = set()
    for source in sys.stdin.read().split():
        unit = index.parse(source, flags)
        if errors := [it for it in unit.diagnostics if it.severity >= it.Error]:
            print(f"{source} is not covered: {errors[0]}", file=sys.stderr)
            continue
        for function in definitions(unit.cursor):
            path, start, end = own_path(function), function.extent.start, function.extent.end
            place = f"{path}:{function.location.line}:{function.location.column}"
            if path is None or place in found:
                continue
            ids.setdefault(key(function), []).append(place)
            found[place] = list(uses(function, Path(path).read_bytes()[: end.offset]))
            lines = {"line": function.location.line, "start_line": start.line, "end_line": end.line}
            if is_constructor := function.kind == K.CONSTRUCTOR:
                constructors.add(place)
            name = function.spelling
            emit("file", path=path)
            emit("decl", id=place, path=path, name=name, constructor=is_constructor, **lines)
    for caller, all_uses in found.items():
        for record, name, line, target in all_uses:
            places = ids.get(target, [])
            # Several programs of one project may each define a name.
            callee = places[0] if len(places) == 1 else "unknown" if places else "external"
            callee = "unknown" if target == "unknown" else callee
            if record == "mention" and len(places) == 1:
                emit("mention", caller=caller, target=callee)
            elif record == "call" and callee not in constructors:
                path = caller.split(":")[0]
                emit("call", path=path, line=line, name=name, caller=caller, target=callee)


if __name__ == "__main__":
    main()
