//! `grep` and its kin.

use aracne_query::{GrepMode, GrepRequest};

use super::dialect::{self, Dialect};

/// Each long flag that has a short one.
const LONG_FLAGS: &[(&str, char)] = &[
    ("ignore-case", 'i'),
    ("word-regexp", 'w'),
    ("line-regexp", 'x'),
    ("fixed-strings", 'F'),
    ("extended-regexp", 'E'),
    ("basic-regexp", 'G'),
    ("recursive", 'r'),
    ("dereference-recursive", 'R'),
    ("line-number", 'n'),
    ("with-filename", 'H'),
    ("files-with-matches", 'l'),
    ("count", 'c'),
    ("after-context", 'A'),
    ("before-context", 'B'),
    ("context", 'C'),
    ("max-count", 'm'),
    ("regexp", 'e'),
    ("glob", 'g'),
    ("type", 't'),
];
const TAKE_A_VALUE: &str = "ABCmegt";
const RG_TYPES: &[&str] = &["go", "py", "python", "js", "ts", "typescript", "rust", "yaml"];
const UG_TYPES: &[&str] = &["go", "rust", "json", "yaml"];

#[derive(Clone, Default)]
pub struct Search {
    /// With the pattern in our own dialect, and the operands as typed.
    pub request: GrepRequest,
    pub is_recursive: bool,
    /// Given no operand, it searches its stdin if that is a pipe or a file.
    pub prefers_input: bool,
    pub has_numbers: bool,
    pub always_has_paths: bool,
}

struct Parser<'a> {
    program: &'a str,
    search: Search,
    pattern: Option<&'a str>,
    dialect: Option<Dialect>,
}

impl Search {
    pub fn parse(program: &str, args: &[&str]) -> Option<Search> {
        let is_rg = program == "rg";
        let search = Search { is_recursive: is_rg, prefers_input: is_rg, ..Search::default() };
        let dialect = match program {
            "egrep" => Some(Dialect::Extended),
            "fgrep" => Some(Dialect::Fixed),
            _ => None,
        };
        let mut parser = Parser { program, search, pattern: None, dialect };
        let (mut args, mut operands) = (args.iter().copied(), Vec::new());
        while let Some(arg) = args.next() {
            if arg == "--" {
                operands.extend(args.by_ref());
            } else if let Some(long) = arg.strip_prefix("--") {
                parser.long(long, &mut args)?;
            } else if let Some(cluster) = arg.strip_prefix('-').filter(|cluster| !cluster.is_empty()) {
                parser.cluster(cluster, &mut args)?;
            } else {
                operands.push(arg);
            }
        }
        let mut operands = operands.into_iter();
        let Parser { mut search, pattern, dialect, .. } = parser;
        let native = if matches!(program, "rg" | "ug") { Dialect::Rust } else { Dialect::Basic };
        let pattern = dialect::translate(pattern.or_else(|| operands.next())?, dialect.unwrap_or(native))?;
        let request = &mut search.request;
        request.pattern = match std::mem::take(&mut request.whole_word) && !request.whole_line {
            true => format!(r"\b{{start-half}}(?:{pattern})\b{{end-half}}"),
            false => pattern,
        };
        request.operands = operands.map(str::to_owned).collect();
        if program == "ug" && request.operands.is_empty() {
            (search.is_recursive, search.prefers_input) = (true, true);
        }
        (search.is_recursive || !search.request.operands.is_empty()).then_some(search)
    }

    pub fn has_context(&self) -> bool {
        self.request.before > 0 || self.request.after > 0
    }

    pub fn prints_rows(&self) -> bool {
        self.request.mode == GrepMode::Content
    }
}

impl<'a> Parser<'a> {
    fn cluster(&mut self, cluster: &'a str, args: &mut impl Iterator<Item = &'a str>) -> Option<()> {
        for (at, flag) in cluster.char_indices() {
            if TAKE_A_VALUE.contains(flag) {
                let attached = Some(&cluster[at + 1..]).filter(|value| !value.is_empty());
                // Only rg drops the `=` of `-e=x`.
                let attached =
                    attached.map(|it| it.strip_prefix('=').filter(|_| self.program == "rg").unwrap_or(it));
                return self.valued(flag, attached.or_else(|| args.next())?);
            }
            self.switch(flag)?;
        }
        Some(())
    }

    fn long(&mut self, flag: &'a str, args: &mut impl Iterator<Item = &'a str>) -> Option<()> {
        let (name, attached) = flag.split_once('=').map_or((flag, None), |(name, value)| (name, Some(value)));
        let (is_rg, request) = (self.program == "rg", &mut self.search.request);
        let mut value = || attached.or_else(|| args.next());
        match name {
            "color" | "colour" if attached.is_some() || !is_rg => {}
            "no-messages" => {}
            "case-sensitive" if is_rg => request.ignore_case = false,
            "include" if !is_rg => request.globs.push(value()?.to_owned()),
            "exclude" if !is_rg => request.exclude.push(value()?.to_owned()),
            "exclude-dir" if !is_rg => request.exclude_dirs.push(value()?.to_owned()),
            _ => match LONG_FLAGS.iter().find(|(long, _)| *long == name)?.1 {
                short if TAKE_A_VALUE.contains(short) => self.valued(short, value()?)?,
                short if attached.is_none() => self.switch(short)?,
                _ => return None,
            },
        }
        Some(())
    }

    fn switch(&mut self, flag: char) -> Option<()> {
        let (is_rg, request) = (self.program == "rg", &mut self.search.request);
        match flag {
            'r' | 'R' | 'E' | 'G' | 'y' if is_rg => return None,
            's' => request.ignore_case &= !is_rg,
            'i' | 'y' => request.ignore_case = true,
            'w' => request.whole_word = true,
            'x' => request.whole_line = true,
            'F' => return self.choose(Dialect::Fixed),
            'E' => return self.choose(Dialect::Extended),
            'G' => return self.choose(Dialect::Basic),
            'r' | 'R' => self.search.is_recursive = true,
            'n' => self.search.has_numbers = true,
            'H' => self.search.always_has_paths = true,
            'l' => request.mode = GrepMode::FilesWithMatches,
            'c' if request.mode == GrepMode::Content => request.mode = GrepMode::Count,
            _ => return None,
        }
        Some(())
    }

    /// Two dialects at once are an error to grep.
    fn choose(&mut self, dialect: Dialect) -> Option<()> {
        (*self.dialect.get_or_insert(dialect) == dialect).then_some(())
    }

    fn valued(&mut self, flag: char, value: &'a str) -> Option<()> {
        let request = &mut self.search.request;
        let types = match self.program {
            "rg" => RG_TYPES,
            "ug" => UG_TYPES,
            _ => &[],
        };
        match flag {
            'A' => request.after = value.parse().ok()?,
            'B' => request.before = value.parse().ok()?,
            'C' => (request.before, request.after) = (value.parse().ok()?, value.parse().ok()?),
            'm' => request.max_count = Some(value.parse().ok().filter(|&count| count > 0)?),
            'e' if self.pattern.is_none() => self.pattern = Some(value),
            'g' if !types.is_empty() => request.globs.push(value.to_owned()),
            't' if request.file_type.is_empty() && types.contains(&value) => {
                request.file_type = value.to_owned()
            }
            _ => return None,
        }
        Some(())
    }
}
