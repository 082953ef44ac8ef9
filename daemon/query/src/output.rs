//! Answers as a terminal gets them.
//!
//! Invariant: coloured text is the plain text with escape sequences added, and nothing else.

use serde::Serialize;

use crate::Summary;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Color,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Rendered {
    pub stdout: Vec<u8>,
    pub stderr: String,
    pub exit_code: u32,
}

/// What a query gives. Serialised, it is the output of `--json`.
pub trait Answer: Serialize {
    fn render(&self, style: Style) -> Rendered;

    fn exit_code(&self) -> u32 {
        0
    }
}

/// What a piece of text is, for colouring.
#[derive(Clone, Copy)]
pub enum Ink {
    Heading,
    Id,
    Path,
    LineNumber,
    Alert,
    Faint,
}

impl Ink {
    fn escape(self) -> &'static [u8] {
        match self {
            Ink::Heading => b"\x1b[1m",
            Ink::Id => b"\x1b[36m",
            Ink::Path => b"\x1b[35m",
            Ink::LineNumber => b"\x1b[32m",
            Ink::Alert => b"\x1b[1;31m",
            Ink::Faint => b"\x1b[2m",
        }
    }
}

pub struct Printer {
    pub bytes: Vec<u8>,
    pub style: Style,
}

impl Printer {
    pub fn new(style: Style, capacity: usize) -> Printer {
        Printer { bytes: Vec::with_capacity(capacity), style }
    }

    pub fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Printer {
        self.bytes.extend_from_slice(text.as_ref());
        self
    }

    pub fn number(&mut self, number: impl itoa::Integer) -> &mut Printer {
        self.put(itoa::Buffer::new().format(number))
    }

    pub fn ink(&mut self, ink: Ink, text: impl AsRef<[u8]>) -> &mut Printer {
        match self.style {
            Style::Plain => self.put(text),
            Style::Color => self.put(ink.escape()).put(text).put("\x1b[0m"),
        }
    }

    /// `path:12-30`.
    pub fn place(&mut self, resource: &Summary) -> &mut Printer {
        self.ink(Ink::Path, &resource.path)
            .put(":")
            .number(resource.start_line)
            .put("-")
            .number(resource.end_line)
    }

    pub fn finish(self, exit_code: u32) -> Rendered {
        Rendered { stdout: self.bytes, stderr: String::new(), exit_code }
    }
}
