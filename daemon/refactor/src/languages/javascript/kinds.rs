//! The grammar's kinds of node, by what they do.

use crate::languages::Kinds;

pub(super) static KINDS: Kinds = Kinds {
    blocks: "statement_block switch_case switch_default",
    bodies: "program class_body",
    functions: "function_declaration function_expression generator_function \
        generator_function_declaration arrow_function method_definition",
    loops: "for_statement for_in_statement while_statement do_statement",
    branches: "if_statement ternary_expression switch_statement try_statement",
    constants: "number string true false null undefined",
    strings: "string template_string regex",
    members: "member_expression subscript_expression",
    calls: "call_expression new_expression",
    makers: "object array regex class jsx_element jsx_self_closing_element",
    assignments: "assignment_expression augmented_assignment_expression",
    acts: "await_expression yield_expression return_statement throw_statement break_statement \
        continue_statement",
    operators: "binary_expression unary_expression ternary_expression assignment_expression \
        augmented_assignment_expression update_expression arrow_function await_expression \
        as_expression satisfies_expression type_assertion",
    imports: "import_statement",
    pure_calls: "=charAt =charCodeAt =codePointAt indexOf lastIndexOf includes =startsWith =endsWith =substring \
        =substr =trim =toLowerCase =toUpperCase toString join ?has hasOwnProperty =isArray =isNaN \
        =isFinite =min =max =abs =floor =ceil =round =parseInt =parseFloat =fromCharCode getPrototypeOf \
        String Number Boolean ?get +slice +split +concat +keys +values +entries +Map +Set +WeakMap \
        +Error +TypeError +RegExp",
    standard_methods: "toString toJSON valueOf then",
    this: "this",
    has_shorthands: true,
};
