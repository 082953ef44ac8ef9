//! How Go is spelled, and what its runtime and `go test` call.

use aracne_model::{Conventions, Lexicon, Quote};

/// Methods of the standard interfaces, which a type satisfies without saying so.
const HOOKS: &str = "As Close Error Flush Format GoString Is Len Less Pop Push Read ReadAt ReadFrom RoundTrip Scan \
                     Seek ServeHTTP Set String Swap Unwrap Value Write WriteString WriteTo";

pub const LEXICON: Lexicon = Lexicon {
    directives: &["//go:", "//export "],
    quotes: &[Quote::line("\""), Quote::line("'"), Quote::raw("`")],
    frames: &["import (", "const (", "var ("],
    keywords: "break case chan const continue default defer else fallthrough for func go goto if import \
               interface map package range return select struct switch type var _",
    ..Lexicon::BASIC
};

pub const CONVENTIONS: Conventions = Conventions {
    is_hook: |name| {
        HOOKS.split(' ').any(|it| it == name) || name.starts_with("Marshal") || name.starts_with("Unmarshal")
    },
    entry_functions: &["init", "TestMain"],
    loads_whole_packages: true,
    has_test_cases: |file| file.stem.ends_with("_test") && !file.path.split('/').any(|it| it == "testdata"),
    is_counted: |name, text| {
        let mut words = text.split(|byte| !byte.is_ascii_alphanumeric() && *byte != b'_');
        text.len() <= name.len() || words.any(|word| word == b"iota")
    },
    ..Conventions::BASIC
};
