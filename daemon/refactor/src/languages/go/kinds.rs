//! The grammar's kinds of node, by what they do.

use crate::languages::Kinds;

pub(super) static KINDS: Kinds = Kinds {
    blocks: "block statement_list expression_case default_case type_case communication_case",
    bodies: "source_file",
    functions: "function_declaration method_declaration func_literal",
    loops: "for_statement",
    branches: "if_statement expression_switch_statement type_switch_statement select_statement",
    constants: "int_literal float_literal imaginary_literal rune_literal interpreted_string_literal \
        raw_string_literal true false nil",
    strings: "interpreted_string_literal raw_string_literal",
    members: "selector_expression index_expression",
    calls: "call_expression",
    makers: "composite_literal",
    assignments: "assignment_statement short_var_declaration",
    acts: "send_statement go_statement defer_statement return_statement break_statement \
        continue_statement goto_statement",
    operators: "binary_expression unary_expression",
    imports: "import_declaration",
    pure_calls: "len cap =min =max string =int =int8 =int16 =int32 =int64 =uint =uint8 =uint16 =uint32 =uint64 \
        =uintptr =byte =rune =float32 =float64 =bool +make +new HasPrefix HasSuffix Contains Index \
        IndexByte LastIndex TrimSpace Trim TrimPrefix TrimSuffix ToLower ToUpper EqualFold Join \
        =Itoa Sprintf Sprint Replace ReplaceAll Kind =TypeOf ValueOf +Split +Errorf",
    standard_methods: "String GoString Error Unwrap Is As Format Read ReadAt ReadFrom ReadByte ReadRune \
        Write WriteAt WriteTo WriteByte WriteString Close Seek Flush Len Less Swap Push \
        Pop Scan Value ServeHTTP RoundTrip Header WriteHeader Hijack CloseNotify Open Stat \
        Readdir Deadline Done Err Lock Unlock Timeout MarshalJSON UnmarshalJSON \
        MarshalText UnmarshalText MarshalBinary UnmarshalBinary MarshalXML UnmarshalXML \
        MarshalYAML UnmarshalYAML GobEncode GobDecode",
    this: "",
    has_shorthands: false,
};
