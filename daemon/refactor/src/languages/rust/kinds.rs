//! The grammar's kinds of node, by what they do.

use crate::languages::Kinds;

pub(super) static KINDS: Kinds = Kinds {
    blocks: "block",
    bodies: "source_file declaration_list",
    functions: "function_item function_signature_item closure_expression async_block",
    loops: "for_expression while_expression loop_expression",
    branches: "if_expression match_expression",
    constants: "integer_literal float_literal char_literal string_literal raw_string_literal \
        boolean_literal",
    strings: "string_literal raw_string_literal",
    members: "field_expression index_expression",
    calls: "call_expression macro_invocation",
    makers: "struct_expression array_expression",
    assignments: "assignment_expression compound_assignment_expr",
    acts: "await_expression try_expression return_expression break_expression continue_expression \
        unsafe_block",
    operators: "binary_expression unary_expression reference_expression type_cast_expression \
        range_expression closure_expression assignment_expression compound_assignment_expr \
        if_expression match_expression block unsafe_block",
    imports: "use_declaration",
    pure_calls: "len is_empty is_some is_none is_ok is_err as_str as_bytes as_ref as_deref as_slice \
        starts_with ends_with contains contains_key trim first last ?get min max unwrap_or unwrap_or_default +into +clone +to_owned \
        +to_string +to_vec +iter +chars +format +vec +default",
    standard_methods: "",
    this: "self",
    has_shorthands: true,
};
