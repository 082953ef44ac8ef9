"""What the sampler must know of each language's syntax. It shares nothing with the product but the grammars."""

from dataclasses import dataclass, replace

import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_rust
import tree_sitter_typescript


@dataclass(frozen=True)
class Grammar:
    """The strings are kinds of node, between spaces."""

    language: object
    functions: str
    types: str
    # Fields, and the variables of a file.
    values: str
    locals: str
    blocks: str
    calls: str
    # What `signature --add` is given.
    addition: str
    is_snake_case: bool = False


SCRIPT = Grammar(
    tree_sitter_javascript.language(),
    functions="function_declaration method_definition",
    types="class_declaration interface_declaration type_alias_declaration enum_declaration",
    values="variable_declarator public_field_definition",
    locals="variable_declarator",
    blocks="statement_block",
    calls="call_expression new_expression",
    addition="extraLimit=7",
)

GRAMMARS = {
    "go": Grammar(
        tree_sitter_go.language(),
        functions="function_declaration method_declaration",
        types="type_spec",
        values="field_declaration var_spec const_spec",
        locals="short_var_declaration var_spec",
        blocks="block statement_list",
        calls="call_expression",
        addition="extraLimit int=7",
    ),
    "java": Grammar(
        tree_sitter_java.language(),
        functions="method_declaration",
        types="class_declaration interface_declaration enum_declaration",
        values="variable_declarator",
        locals="variable_declarator",
        blocks="block constructor_body",
        calls="method_invocation object_creation_expression",
        addition="int extraLimit=7",
    ),
    "rust": Grammar(
        tree_sitter_rust.language(),
        functions="function_item function_signature_item",
        types="struct_item enum_item trait_item type_item",
        values="field_declaration const_item static_item",
        locals="let_declaration",
        blocks="block",
        calls="call_expression macro_invocation",
        addition="extra_limit: u32=7",
        is_snake_case=True,
    ),
    "typescript": replace(SCRIPT, language=tree_sitter_typescript.language_typescript(), addition="extraLimit: number=7"),
    "python": Grammar(
        tree_sitter_python.language(),
        functions="function_definition",
        types="class_definition",
        values="assignment",
        locals="assignment",
        blocks="block",
        calls="call",
        addition="extra_limit: int=7",
        is_snake_case=True,
    ),
    "javascript": SCRIPT,
}
