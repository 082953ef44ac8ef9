//! The grammar's kinds of node, by what they do.

use crate::languages::Kinds;

pub(super) static KINDS: Kinds = Kinds {
    blocks: "block",
    bodies: "module",
    functions: "function_definition lambda",
    loops: "for_statement while_statement list_comprehension set_comprehension dictionary_comprehension \
        generator_expression",
    branches: "if_statement elif_clause match_statement try_statement assert_statement",
    constants: "integer float string true false none",
    strings: "string",
    members: "attribute subscript",
    calls: "call",
    makers: "list dictionary set list_comprehension set_comprehension dictionary_comprehension",
    assignments: "assignment augmented_assignment named_expression",
    acts: "await yield generator_expression return_statement raise_statement break_statement \
        continue_statement with_statement",
    operators: "binary_operator unary_operator boolean_operator not_operator comparison_operator \
        conditional_expression lambda await",
    imports: "import_statement import_from_statement future_import_statement",
    pure_calls: "len =isinstance =issubclass hasattr getattr =callable =type str repr =int =float bool =abs min \
        max =ord =chr =range =cast ?get =startswith =endswith =strip =lstrip =rstrip =lower =upper ?replace \
        ?format ?join ?find ?count encode decode =partition =rpartition keys values items +split \
        +rsplit +splitlines +copy +dict",
    standard_methods: "",
    this: "",
    has_shorthands: false,
};
