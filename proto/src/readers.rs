//! Which commands only read. `arac cmd` runs no other, with or without a daemon, because a user who
//! allows `arac cmd` once must not thereby allow every program.
//!
//! Invariant: a form that is not understood is refused.

const GIT_READERS: &[&str] = &["blame", "cat-file", "diff", "grep", "log", "ls-files", "ls-tree", "show"];

/// The name of a program typed bare or in one of the system's folders. `./cat` could be anything.
pub fn program_name(typed: &str) -> &str {
    ["/usr/bin/", "/bin/"].iter().find_map(|folder| typed.strip_prefix(folder)).unwrap_or(typed)
}

/// Why this command may not run, unless it is a reader or a searcher that neither writes nor executes.
pub fn refusal(words: &[String]) -> Option<String> {
    let Some((program, args)) = words.split_first() else { return Some("no command".to_owned()) };
    let only_reads = match program_name(program) {
        "cat" | "head" | "tail" | "nl" | "tac" | "od" | "hexdump" | "strings" | "wc" => true,
        "grep" | "egrep" | "fgrep" => true,
        name if name.eq_ignore_ascii_case("Get-Content") => true,
        "less" | "more" => args.iter().all(|arg| is_plain_pager_argument(arg)),
        "xxd" => xxd_only_reads(args),
        "bat" => !has_long(args, &["pager", "generate-config-file"]) && !args.iter().any(|it| it == "cache"),
        "rg" => !has_long(args, &["pre", "hostname-bin"]),
        "ug" => {
            !has_long(args, &["filter", "pager", "view", "query", "config", "save-config"])
                && !has_short(args, 'Q')
                && !args.iter().any(|arg| arg.starts_with("---"))
        }
        "ag" | "ack" => {
            !has_long(args, &["pager", "output", "ackrc"]) && !args.iter().any(|it| it.starts_with("-pag"))
        }
        "sed" => sed_only_reads(args),
        "awk" | "gawk" | "mawk" => awk_only_reads(args),
        "git" => git_only_reads(args),
        _ => return Some(format!("{program} is not a reader or a searcher")),
    };
    (!only_reads).then(|| format!("this form of {program} may write or run another program"))
}

/// Whether any argument is one of these long options, or an abbreviation of one.
fn has_long(args: &[String], options: &[&str]) -> bool {
    let mut names = args.iter().filter_map(|arg| arg.strip_prefix("--")?.split('=').next());
    names.any(|name| !name.is_empty() && options.iter().any(|option| option.starts_with(name)))
}

fn has_short(args: &[String], letter: char) -> bool {
    args.iter().any(|arg| arg.starts_with('-') && !arg.starts_with("--") && arg.contains(letter))
}

/// A pager can keep a log, and takes commands after `+`.
fn is_plain_pager_argument(arg: &str) -> bool {
    match arg.strip_prefix('-') {
        Some(flags) => flags.chars().all(|flag| "NnRrSFXiIsc".contains(flag)),
        None => !arg.starts_with('+'),
    }
}

/// A second operand is the file to write.
fn xxd_only_reads(args: &[String]) -> bool {
    let mut rest = args;
    while let [flag, after @ ..] = rest {
        rest = match flag.as_str() {
            "-c" | "-g" | "-l" | "-o" | "-s" => after.get(1..).unwrap_or_default(),
            flag if flag.len() > 1 && flag.starts_with('-') && flag != "--" => after,
            _ => break,
        };
    }
    rest.len() <= 1
}

fn git_only_reads(args: &[String]) -> bool {
    let args = if args.first().is_some_and(|first| first == "--no-pager") { &args[1..] } else { args };
    args.first().is_some_and(|command| GIT_READERS.contains(&command.as_str()))
        && !has_long(args, &["output", "open-files-in-pager", "ext-diff", "textconv", "filters", "help"])
        && !has_short(args, 'O')
}

fn awk_only_reads(args: &[String]) -> bool {
    let mut rest = args;
    while let [flag, after @ ..] = rest {
        rest = match flag.as_str() {
            "-F" | "-v" => after.get(1..).unwrap_or_default(),
            flag if flag.starts_with("-F") || flag.starts_with("-v") => after,
            flag if flag.starts_with('-') => return false,
            _ => break,
        };
    }
    let Some((script, files)) = rest.split_first() else { return true };
    let after_print = script.split_once("print").map_or("", |(_, after)| after);
    !["system", "getline", "ARGV", "@", "\\\n"].iter().any(|word| script.contains(word))
        && !after_print.replace("||", "").replace(">=", "").contains(['>', '|'])
        && !files.iter().any(|file| file.starts_with("/inet"))
}

fn sed_only_reads(args: &[String]) -> bool {
    let (mut scripts, mut operands) = (Vec::new(), Vec::new());
    let mut args = args.iter().map(String::as_str);
    while let Some(arg) = args.next() {
        match arg {
            "--quiet" | "--silent" | "--regexp-extended" | "--null-data" | "--separate" => {}
            "--expression" => scripts.extend(args.next()),
            "--" => operands.extend(args.by_ref()),
            _ if arg.starts_with("--expression=") => scripts.push(&arg["--expression=".len()..]),
            _ if arg.len() > 1 && arg.starts_with('-') => {
                match arg[1..].trim_start_matches(['n', 'E', 'r', 's', 'u', 'z']) {
                    "" => {}
                    "e" => scripts.extend(args.next()),
                    rest if rest.starts_with('e') => scripts.push(&rest[1..]),
                    _ => return false,
                }
            }
            _ => operands.push(arg),
        }
    }
    if scripts.is_empty() {
        scripts.extend(operands.first());
    }
    scripts.into_iter().all(|script| skip_sed_script(script.as_bytes()).is_some())
}

/// Passes over addresses and the commands that touch only sed's own buffers.
fn skip_sed_script(mut script: &[u8]) -> Option<()> {
    while let [first, rest @ ..] = script {
        script = match first {
            b'/' => skip_delimited(rest, b'/')?,
            b's' | b'y' => {
                let (&delimiter, rest) = rest.split_first()?;
                skip_delimited(skip_delimited(rest, delimiter)?, delimiter)?
            }
            _ if b"0123456789$,~+! \t\n;{}=pPdDqQnNlhHgGxzIM".contains(first) => rest,
            _ => return None,
        };
    }
    Some(())
}

/// What follows the next delimiter. Seds disagree on one inside brackets, so that gives nothing.
fn skip_delimited(mut text: &[u8], delimiter: u8) -> Option<&[u8]> {
    loop {
        text = match text {
            _ if !delimiter.is_ascii_punctuation() || b"\\[]".contains(&delimiter) => return None,
            [b'\\', _, rest @ ..] => rest,
            [first, rest @ ..] if *first == delimiter => return Some(rest),
            [b'[', rest @ ..] => {
                let rest = &rest[bracket_length(rest)?..];
                (!text[..text.len() - rest.len()].contains(&delimiter)).then_some(rest)?
            }
            [_, rest @ ..] => rest,
            [] => return None,
        };
    }
}

/// The length of a POSIX bracket expression after its `[`, with its `]`.
pub fn bracket_length(text: &[u8]) -> Option<usize> {
    let mut at = usize::from(text.first() == Some(&b'^'));
    at += usize::from(text.get(at) == Some(&b']'));
    loop {
        at += match text.get(at..)? {
            [b']', ..] => return Some(at + 1),
            [b'[', mark @ (b':' | b'.' | b'='), rest @ ..] => {
                rest.windows(2).position(|end| end == [*mark, b']'])? + 4
            }
            _ => 1,
        };
    }
}
