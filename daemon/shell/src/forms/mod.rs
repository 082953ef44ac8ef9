//! The served forms: what a command's words ask for.
//!
//! Invariant: one flag that is not listed makes the whole command unserved.

mod dialect;
mod reads;
mod searches;

use aracne_proto::readers;

pub use reads::{Lines, Read};
pub use searches::Search;

pub enum Form {
    Read(Read),
    Search(Search),
}

impl Form {
    pub fn of(words: &[String]) -> Option<Form> {
        let (program, args) = words.split_first().filter(|_| readers::refusal(words).is_none())?;
        let args: Vec<&str> = args.iter().map(String::as_str).collect();
        let form = match readers::program_name(program) {
            program @ ("grep" | "egrep" | "fgrep" | "rg" | "ug") => {
                Form::Search(Search::parse(program, &args)?)
            }
            program => Form::Read(Read::parse(program, &args)?),
        };
        (!form.operands().iter().any(|operand| operand == "-" || operand.is_empty())).then_some(form)
    }

    pub fn operands(&self) -> &[String] {
        match self {
            Form::Read(read) => &read.operands,
            Form::Search(search) => &search.request.operands,
        }
    }
}

/// Whether a command prints some of its input's lines, unchanged and in order.
pub fn is_line_filter(words: &[String]) -> bool {
    let args: Vec<&str> = words.iter().skip(1).map(String::as_str).collect();
    match words.first().map_or("", |word| readers::program_name(word)) {
        "grep" | "egrep" | "fgrep" => {
            let (flags, rest): (Vec<&str>, Vec<&str>) = args.iter().partition(|arg| arg.starts_with('-'));
            rest.len() == 1 && flags.iter().all(|it| it[1..].chars().all(|flag| "viwEF".contains(flag)))
        }
        program @ ("cat" | "head" | "tail" | "sed") => {
            Read::parse(program, &args).is_some_and(|read| read.operands.is_empty())
        }
        _ => false,
    }
}
