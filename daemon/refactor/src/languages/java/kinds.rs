//! The grammar's kinds of node, by what they do.

use crate::languages::Kinds;

pub(super) static KINDS: Kinds = Kinds {
    blocks: "block constructor_body switch_block_statement_group",
    bodies: "program class_body interface_body enum_body_declarations annotation_type_body",
    functions: "method_declaration constructor_declaration compact_constructor_declaration \
        lambda_expression",
    loops: "for_statement enhanced_for_statement while_statement do_statement",
    branches: "if_statement ternary_expression switch_expression try_statement \
        try_with_resources_statement assert_statement",
    constants: "decimal_integer_literal hex_integer_literal octal_integer_literal binary_integer_literal \
        decimal_floating_point_literal character_literal string_literal true false null_literal",
    strings: "string_literal",
    members: "field_access array_access",
    calls: "method_invocation object_creation_expression",
    makers: "array_creation_expression array_initializer",
    assignments: "assignment_expression",
    acts: "return_statement throw_statement break_statement continue_statement yield_statement \
        synchronized_statement",
    operators: "binary_expression unary_expression ternary_expression cast_expression \
        instanceof_expression assignment_expression update_expression lambda_expression \
        switch_expression",
    imports: "import_declaration",
    pure_calls: "length size isEmpty charAt equals equalsIgnoreCase hashCode contains containsKey indexOf \
        lastIndexOf =startsWith =endsWith =substring =trim =toLowerCase =toUpperCase toString valueOf \
        =min =max =abs =getClass name =ordinal getKey getValue =isLetter =isDigit =isWhitespace +split \
        +toCharArray +ArrayList +HashMap +HashSet +LinkedHashMap +StringBuilder +String",
    standard_methods: "",
    this: "this",
    has_shorthands: false,
};
