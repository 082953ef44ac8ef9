//! Commands that print a file, or some of its lines.

use std::ops::RangeInclusive;

const END: u32 = u32::MAX;

pub struct Read {
    /// None means stdin.
    pub operands: Vec<String>,
    pub lines: Lines,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lines {
    All,
    Between(u32, u32),
    Last(u32),
}

impl Lines {
    /// Which of the lines `whole` these are, counting from its start. Nothing if they lie past its end.
    pub fn within(self, whole: RangeInclusive<u32>) -> Option<RangeInclusive<u32>> {
        let (start, end) = whole.into_inner();
        let nth = |number: u32| start.saturating_add(number - 1);
        let lines = match self {
            Lines::All => start..=end,
            Lines::Between(first, last) => nth(first)..=nth(last).min(end),
            Lines::Last(count) => end.saturating_sub(count - 1).max(start)..=end,
        };
        (!lines.is_empty()).then_some(lines)
    }
}

impl Read {
    pub fn parse(program: &str, args: &[&str]) -> Option<Read> {
        let mut args = Arguments { rest: args.iter(), operands: Vec::new() };
        let lines = match program {
            "cat" | "less" | "more" => args.next_flag().is_none().then_some(Lines::All)?,
            "bat" => bat(&mut args)?,
            "head" | "tail" => head_or_tail(program == "head", &mut args)?,
            "sed" => sed(&mut args)?,
            "awk" | "gawk" | "mawk" => awk(&mut args)?,
            _ if program.eq_ignore_ascii_case("Get-Content") => get_content(&mut args)?,
            _ => return None,
        };
        Some(Read { operands: args.operands.into_iter().map(str::to_owned).collect(), lines })
    }
}

struct Arguments<'a> {
    rest: std::slice::Iter<'a, &'a str>,
    operands: Vec<&'a str>,
}

impl<'a> Arguments<'a> {
    /// Gathers the operands on the way.
    fn next_flag(&mut self) -> Option<&'a str> {
        loop {
            match self.value()? {
                "--" => self.operands.extend(self.rest.by_ref()),
                flag if flag.starts_with('-') => return Some(flag),
                operand => self.operands.push(operand),
            }
        }
    }

    fn value(&mut self) -> Option<&'a str> {
        self.rest.next().copied()
    }

    /// The value of `flag`, if it is `-s V`, `-sV`, `--long V` or `--long=V`.
    fn value_of(&mut self, flag: &'a str, short: &str, long: &str) -> Option<&'a str> {
        if flag == short || flag == long {
            return self.value();
        }
        flag.strip_prefix(short).or_else(|| flag.strip_prefix(long)?.strip_prefix('='))
    }

    /// The first operand, if at most one file follows it.
    fn script(&mut self) -> Option<&'a str> {
        (1..=2).contains(&self.operands.len()).then(|| self.operands.remove(0))
    }
}

/// At least 1, in digits alone.
fn number(text: &str) -> Option<u32> {
    text.parse().ok().filter(|&number| number > 0 && !text.starts_with('+'))
}

fn head_or_tail(is_head: bool, args: &mut Arguments<'_>) -> Option<Lines> {
    let short_form = args.rest.as_slice().first().and_then(|it| it.strip_prefix('-'));
    let short_form = short_form.filter(|digits| number(digits).is_some());
    let mut count = short_form.and_then(|digits| args.value().map(|_| digits)).unwrap_or("10");
    while let Some(flag) = args.next_flag() {
        count = args.value_of(flag, "-n", "--lines").filter(|_| short_form.is_none())?;
    }
    // `tail -3 a b` is an error, and `tail +3 a` an old way to count from the top.
    let is_odd = short_form.is_some() && args.operands.len() > 1
        || args.operands.iter().any(|operand| operand.starts_with('+'));
    match count.strip_prefix('+') {
        _ if is_head => Some(Lines::Between(1, number(count)?)),
        _ if is_odd => None,
        Some(first) => Some(Lines::Between(number(first)?, END)),
        None => Some(Lines::Last(number(count)?)),
    }
}

fn bat(args: &mut Arguments<'_>) -> Option<Lines> {
    let Some(flag) = args.next_flag() else { return Some(Lines::All) };
    let (first, last) = args.value_of(flag, "-r", "--line-range")?.split_once(':')?;
    let or = |text: &str, default| if text.is_empty() { Some(default) } else { number(text) };
    args.next_flag().is_none().then_some(Lines::Between(or(first, 1)?, or(last, END)?))
}

fn sed(args: &mut Arguments<'_>) -> Option<Lines> {
    let (mut is_quiet, mut scripts) = (false, Vec::new());
    while let Some(flag) = args.next_flag() {
        is_quiet |= matches!(flag, "-n" | "--quiet" | "--silent" | "-ne");
        match flag {
            "-n" | "--quiet" | "--silent" => {}
            "-ne" => scripts.push(args.value()?),
            _ => scripts.push(args.value_of(flag, "-e", "--expression")?),
        }
    }
    let script = match scripts[..] {
        [] => args.script()?,
        [only] if args.operands.len() <= 1 => only,
        _ => return None,
    };
    let address = script.trim().strip_suffix('p').filter(|_| is_quiet)?.trim_end();
    match address.split_once(',').unwrap_or((address, address)) {
        ("$", "$") => Some(Lines::Last(1)),
        (first, "$") => Some(Lines::Between(number(first)?, END)),
        // A range that ends before it starts is its first line.
        (first, last) => Some(Lines::Between(number(first)?, number(last)?.max(number(first)?))),
    }
}

fn awk(args: &mut Arguments<'_>) -> Option<Lines> {
    let script = args.next_flag().map_or_else(|| args.script(), |_| None)?;
    if args.operands.iter().any(|operand| operand.contains('=')) {
        return None;
    }
    let (condition, action) = script.split_once('{').unwrap_or((script, "print}"));
    let action = action.trim_end().strip_suffix('}')?.trim().trim_end_matches(';');
    if !matches!(action, "print" | "print $0") || script.contains('\n') {
        return None;
    }
    let bound = |text: &str, operator: &str| {
        let digits = text.trim().strip_prefix("NR")?.trim_start().strip_prefix(operator)?.trim_start();
        // Some awks read a leading zero as octal.
        number(digits).filter(|_| !digits.starts_with('0'))
    };
    match condition.split_once("&&") {
        Some((first, last)) => Some(Lines::Between(bound(first, ">=")?, bound(last, "<=")?)),
        None => (bound(condition, "==").map(|line| Lines::Between(line, line)))
            .or_else(|| bound(condition, "<=").map(|last| Lines::Between(1, last)))
            .or_else(|| bound(condition, ">=").map(|first| Lines::Between(first, END))),
    }
}

fn get_content(args: &mut Arguments<'_>) -> Option<Lines> {
    let mut lines = Lines::All;
    while let Some(flag) = args.next_flag() {
        let value = args.value()?;
        match flag.to_ascii_lowercase().as_str() {
            "-path" | "-literalpath" => args.operands.push(value),
            "-totalcount" | "-first" | "-head" if lines == Lines::All => {
                lines = Lines::Between(1, number(value)?)
            }
            "-tail" | "-last" if lines == Lines::All => lines = Lines::Last(number(value)?),
            _ => return None,
        }
    }
    Some(lines)
}
