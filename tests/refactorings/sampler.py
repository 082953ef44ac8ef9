"""Draws the requests that someone might make of a project, from its syntax alone.

The product is never asked what it can do. A request is left out only where it makes no sense on its face.
"""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from grammars import Grammar
from tree_sitter import Language, Node, Parser

Step = dict[str, object]
Request = list[Step]

# The language calls these by name.
FIXED_NAME = re.compile(r"__\w+__|main|init|constructor|_")
CLOSURES = "arrow_function function_expression func_literal closure_expression lambda_expression lambda constructor_declaration"
JUMPS = re.compile(r"(break|continue|goto|fallthrough|defer)_(statement|expression)|yield(_expression)?|explicit_constructor_invocation")
WRITES = re.compile(r"(augmented_|compound_)?assignment(_statement|_expression|_expr)?|update_expression|(inc|dec)_statement")
LONGEST_RANGE = 3


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def walk(node: Node) -> Iterator[Node]:
    yield node
    for child in node.named_children:
        yield from walk(child)


def around(node: Node) -> Iterator[Node]:
    while node.parent:
        node = node.parent
        yield node


def is_a(node: Node, kinds: str) -> bool:
    return node.type in kinds.split()


def code_in(node: Node) -> list[Node]:
    inner = [child for child in node.named_children if "comment" not in child.type]
    return code_in(inner[0]) if len(inner) == 1 and inner[0].type == "statement_list" else inner


def name_of(node: Node) -> Node | None:
    name = next(filter(None, map(node.child_by_field_name, ("name", "left", "pattern"))), None)
    if name and name.type == "expression_list" and name.named_child_count == 1:
        name = name.named_children[0]
    return name if name and name.type.endswith("identifier") else None


def is_override(node: Node) -> bool:
    """Its name and shape are decided where it is first declared, which is drawn as well."""
    is_in_trait_impl = any(it.type == "impl_item" and it.child_by_field_name("trait") for it in around(node))
    return is_in_trait_impl or any(it.type == "modifiers" and "@Override" in text(it) for it in node.children)


def is_test(node: Node) -> bool:
    return any(re.fullmatch(r"#\[(cfg\()?test\)?\]", text(it.prev_named_sibling)) for it in (node, *around(node)))


@dataclass(frozen=True)
class Declared:
    path: str
    node: Node
    name: Node

    def id(self) -> str:
        row, column = self.name.start_point
        return f"{self.path}:{row + 1}:{column + 1}"


class Sampler:
    def __init__(self, root: Path, paths: list[str], grammar: Grammar, seed: int) -> None:
        self.grammar, self.paths, self.seed = grammar, paths, seed
        parser = Parser(Language(grammar.language))
        trees = {path: parser.parse((root / path).read_bytes()).root_node for path in paths}
        self.nodes = [(path, node) for path, tree in trees.items() for node in walk(tree)]
        callees = (node.child_by_field_name("function") or node.child_by_field_name("name") for _, node in self.of_kinds(grammar.calls))
        self.called = {re.split(r"\W+", text(callee))[-1] for callee in callees}

    def draw(self, operation: str, count: int) -> list[Request]:
        self.random = random.Random(f"{self.seed} {operation}")
        if operation == "plan":
            return self.plans(count)
        steps = list(getattr(self, f"{operation}s")())
        return [[step] for step in self.random.sample(steps, min(count, len(steps)))]

    def of_kinds(self, kinds: str) -> Iterator[tuple[str, Node]]:
        wanted = set(kinds.split())
        return ((path, node) for path, node in self.nodes if node.type in wanted and not is_test(node))

    def function_around(self, node: Node) -> Node | None:
        return next((it for it in around(node) if is_a(it, f"{self.grammar.functions} {CLOSURES}")), None)

    def declared(self, kinds: str) -> Iterator[Declared]:
        for path, node in self.of_kinds(kinds):
            name, is_import = name_of(node), text(node.child_by_field_name("value")).startswith("require(")
            if name and not (is_import or FIXED_NAME.fullmatch(text(name)) or is_override(node) or self.function_around(node)):
                yield Declared(path, node, name)

    def renames(self) -> Iterator[Step]:
        grammar = self.grammar
        for it in self.declared(f"{grammar.functions} {grammar.types} {grammar.values}"):
            old = text(it.name)
            suffix = "_AGAIN" if old.isupper() else "_again" if grammar.is_snake_case and old.islower() else "Again"
            yield {"op": "rename", "id": it.id(), "name": old + suffix}

    def signatures(self) -> Iterator[Step]:
        for it in self.declared(self.grammar.functions):
            listed, body = it.node.child_by_field_name("parameters"), it.node.child_by_field_name("body")
            parameters = [node for node in (code_in(listed) if listed else []) if not re.fullmatch(r"(&|'\w+ |mut )*(self|cls|this\b.*)", text(node))]
            plain = [node for node in parameters if not re.search(r"^\*|=(?!>)|\?:|\.\.\.", text(node))]
            names = [text(name_of(node) or (node if node.type == "identifier" else None)) for node in plain]
            unused = [name for name in names if body and name not in ("", "_") and not re.search(rf"\b{name}\b", text(body))]
            changes: list[Step] = [{"add": self.grammar.addition}]
            changes += [{"order": [2, 1]}] * (len(plain) > 1 and plain[:2] == parameters[:2])
            changes += [{"remove": name} for name in unused[:1]]
            yield {"op": "signature", "id": it.id(), **self.random.choice(changes)}

    def moves(self) -> Iterator[Step]:
        """Half to a file beside its own, half to a new one. A Java type goes to another package."""
        for it in self.declared(f"{self.grammar.functions} {self.grammar.types}"):
            path = PurePosixPath(it.path)
            is_top = all(is_a(holder, "export_statement decorated_definition type_declaration") or not holder.parent for holder in around(it.node))
            is_static = path.suffix == ".java" and it.node.type == "method_declaration" and " static " in f" {text(it.node.children[0])} "
            beside = [other for other in self.paths if PurePosixPath(other).parent == path.parent and other != it.path and "-info" not in other]
            if is_top and path.suffix == ".java":
                folders = sorted({PurePosixPath(other).parent for other in self.paths} - {path.parent})
                yield {"op": "move", "id": it.id(), "file": str(self.random.choice(folders) / f"{text(it.name)}.java")}
            elif is_top or is_static:
                fresh = str(path.with_stem("Moved" if is_static else "moved"))
                yield {"op": "move", "id": it.id(), "file": self.random.choice(beside) if beside and self.random.random() < 0.5 else fresh}

    def extracts(self) -> Iterator[Step]:
        """One to three statements on lines of their own, two lines or more, with one way out."""
        for path, block in self.of_kinds(self.grammar.blocks):
            function, statements = self.function_around(block), code_in(block)
            if not function or not statements or block.type == "statement_list" or block.parent and block.parent.type == "class_definition":
                continue
            start = self.random.randrange(len(statements))
            chosen = statements[start : start + self.random.randint(1, LONGEST_RANGE)]
            first, last = chosen[0].start_point.row, chosen[-1].end_point.row
            kinds = [node.type for statement in chosen for node in walk(statement)]
            ends_function = block.parent == function and chosen[-1] == statements[-1]
            returns_early = any(kind.startswith("return") for kind in kinds) and not ends_function and "return" not in text(chosen[-1])[:6]
            before, after = chosen[0].prev_sibling or block.prev_sibling, chosen[-1].next_sibling
            shares_line = before and before.end_point.row == first and text(before).strip() or after and after.start_point.row == last and text(after).strip() and "comment" not in after.type
            is_docstring = text(chosen[0]).startswith(('"""', 'r"""'))
            if first < last and not (returns_early or shares_line or is_docstring or any(map(JUMPS.fullmatch, kinds))):
                yield {"op": "extract", "lines": f"{path}:{first + 1}-{last + 1}", "name": "extracted_part" if self.grammar.is_snake_case else "extractedPart"}

    def inlines(self) -> Iterator[Step]:
        """A called function of one expression; a local that is set once, and is used once or has no call in its value."""
        for it in self.declared(self.grammar.functions):
            body = it.node.child_by_field_name("body")
            statements = [node for node in (code_in(body) if body else []) if not text(node).startswith('"""')]
            gives = len(statements) == 1 and (statements[0].type == "return_statement" or statements[0].type.endswith("_expression"))
            if gives and text(it.name) in self.called:
                yield {"op": "inline", "line": it.id()}
        for path, node in self.of_kinds(self.grammar.locals):
            name, function = name_of(node), self.function_around(node)
            value = node.child_by_field_name("value") or node.child_by_field_name("right")
            holder = next((it for it in around(node) if is_a(it, self.grammar.blocks) or "for_" in it.type or it.type == "if_statement"), None)
            if not (name and function and value and holder and is_a(holder, self.grammar.blocks)) or text(node).startswith("let mut "):
                continue
            uses = [it for it in walk(function) if it.type.endswith("identifier") and it.text == name.text and it != name]
            targets = (it.child_by_field_name("left") or it for it in walk(function) if WRITES.fullmatch(it.type) and it != node)
            is_set_again = any(text(name) in re.split(r"[\s,+-]+", text(target)) for target in targets)
            has_call = any(is_a(it, self.grammar.calls) for it in walk(value))
            is_set_again |= text(name) in re.split(r"\W+", text(function.child_by_field_name("parameters")))
            if uses and not is_set_again and (len(uses) == 1 or not has_call):
                yield {"op": "inline", "line": Declared(path, node, name).id()}

    def plans(self, count: int) -> list[Request]:
        """One of the other operations and a rename, in different files. The rename is first, and shifts no line."""
        renames = list(self.renames())
        others = [list(steps) for steps in (self.signatures(), self.moves(), self.extracts(), self.inlines())]
        plans = []
        for index in range(count):
            other = self.random.choice(others[index % len(others)])
            paths = {str(value).split(":")[0] for value in other.values()}
            plans.append([self.random.choice([it for it in renames if str(it["id"]).split(":")[0] not in paths]), other])
        return plans
