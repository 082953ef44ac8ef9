//! Build constraints. A set of build configurations is a `u64`, so one evaluation answers for all.

use std::borrow::Cow;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// The default one comes first. `*` turns on every tag that is not the toolchain's own.
const CONFIGURATIONS: &str = "linux/amd64 linux/amd64/cgo linux/arm64 darwin/arm64 darwin/amd64 \
    windows/amd64 windows/arm64 windows/386 windows/arm linux/386 linux/arm linux/loong64 linux/mips \
    linux/mipsle linux/mips64 linux/mips64le linux/ppc64 linux/ppc64le linux/riscv64 linux/s390x \
    freebsd/amd64 freebsd/386 freebsd/arm freebsd/arm64 freebsd/riscv64 netbsd/amd64 netbsd/386 netbsd/arm \
    netbsd/arm64 openbsd/amd64 openbsd/386 openbsd/arm openbsd/arm64 openbsd/mips64 openbsd/ppc64 \
    dragonfly/amd64 solaris/amd64 illumos/amd64 aix/ppc64 plan9/amd64 plan9/386 plan9/arm js/wasm \
    wasip1/wasm android/arm64 ios/arm64 zos/s390x darwin/arm64/cgo windows/amd64/cgo freebsd/amd64/cgo \
    netbsd/amd64/cgo openbsd/amd64/cgo dragonfly/amd64/cgo solaris/amd64/cgo aix/ppc64/cgo \
    android/arm64/cgo ios/arm64/cgo linux/amd64/* linux/amd64/cgo/* darwin/arm64/cgo/* windows/amd64/cgo/*";

const SYSTEMS: &str = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd \
    plan9 solaris wasip1 windows zos";

const ARCHITECTURES: &str = "386 amd64 amd64p32 arm armbe arm64 arm64be loong64 mips mipsle mips64 mips64le \
    mips64p32 mips64p32le ppc ppc64 ppc64le riscv riscv64 s390 s390x sparc sparc64 wasm";

const UNIX: &str = "aix android darwin dragonfly freebsd illumos ios linux netbsd openbsd solaris";

/// Longer constraints are not read, which bounds the evaluator's depth.
const MAX_LENGTH: usize = 2_000;

/// The configurations in which each of the toolchain's tags holds.
static TAGS: LazyLock<FxHashMap<&'static str, u64>> = LazyLock::new(|| {
    let known = SYSTEMS.split(' ').chain(ARCHITECTURES.split(' ')).chain(["ignore", "gccgo"]);
    let mut tags: FxHashMap<_, _> = known.map(|tag| (tag, 0)).collect();
    for (bit, configuration) in CONFIGURATIONS.split(' ').enumerate() {
        for tag in configuration.split('/').chain(["gc"]) {
            *tags.entry(tag).or_default() |= 1 << bit;
        }
    }
    for (wider, narrower) in [("linux", "android"), ("solaris", "illumos"), ("darwin", "ios")] {
        tags.insert(wider, tags[wider] | tags[narrower]);
    }
    tags.insert("unix", UNIX.split(' ').fold(0, |all, system| all | tags[system]));
    tags
});

fn holding(tag: &str) -> u64 {
    TAGS[if tag.starts_with("go1.") {
        "gc"
    } else {
        TAGS.get_key_value(tag).map_or("*", |(&known, _)| known)
    }]
}

/// The constraint in a file's heading, with the older `// +build` lines put in `//go:build` form.
pub(super) fn from_comments<'a>(comments: impl Iterator<Item = Cow<'a, str>>) -> Option<String> {
    let mut older = Vec::new();
    for comment in comments.filter(|comment| comment.len() <= MAX_LENGTH) {
        if let Some(constraint) = comment.strip_prefix("//go:build ") {
            return Some(constraint.trim().to_owned());
        }
        if let Some(line) = comment.trim_start_matches(['/', ' ']).strip_prefix("+build ") {
            let alternatives: Vec<&str> = line.split_whitespace().collect();
            older.push(format!("({})", alternatives.join(" || ").replace(',', " && ")));
        }
    }
    (!older.is_empty()).then(|| older.join(" && "))
}

/// Whether the constraint keeps a file out of its package, as for a generator.
pub(super) fn is_ignored(constraint: &str) -> bool {
    constraint.contains("ignore") && evaluate(constraint) == 0
}

/// Whether we cannot tell which files it is built with: none of our builds has it, or it is a program
/// behind a tag of its own, which is run with its files named.
pub(super) fn is_built_by_hand(constraint: &str, is_program: bool) -> bool {
    evaluate(constraint) & if is_program { !TAGS["*"] } else { u64::MAX } == 0
}

/// The configurations that leave out a file with this name and these constraints.
pub(super) fn excluded_from(file_name: &str, constraints: &[&str]) -> u64 {
    let included = constraints.iter().fold(by_suffixes(file_name), |so_far, text| so_far & evaluate(text));
    !included
}

/// `x_linux.go`, `x_arm64.go`, `x_linux_arm64_test.go`.
fn by_suffixes(file_name: &str) -> u64 {
    let stem = file_name.split('.').next().unwrap_or_default();
    let suffixes = stem.strip_suffix("_test").unwrap_or(stem).split_once('_').map_or("", |(_, rest)| rest);
    let mut last_first = suffixes.rsplit('_').peekable();
    [ARCHITECTURES, SYSTEMS].iter().fold(u64::MAX, |so_far, names| {
        so_far
            & last_first.next_if(|part| names.split(' ').any(|name| name == *part)).map_or(u64::MAX, holding)
    })
}

fn evaluate(constraint: &str) -> u64 {
    Evaluator { rest: constraint }.any_of()
}

struct Evaluator<'a> {
    rest: &'a str,
}

impl Evaluator<'_> {
    fn take(&mut self, token: &str) -> bool {
        self.rest.trim_start().strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    fn any_of(&mut self) -> u64 {
        let mut set = self.all_of();
        while self.take("||") {
            set |= self.all_of();
        }
        set
    }

    fn all_of(&mut self) -> u64 {
        let mut set = self.term();
        while self.take("&&") {
            set &= self.term();
        }
        set
    }

    fn term(&mut self) -> u64 {
        if self.take("!") {
            return holding("gc") & !self.term();
        }
        if self.take("(") {
            let set = self.any_of();
            self.take(")");
            return set;
        }
        let text = self.rest.trim_start();
        let end = text.find(|letter: char| !letter.is_alphanumeric() && !"_.".contains(letter));
        let (tag, rest) = text.split_at(end.unwrap_or(text.len()));
        self.rest = rest;
        holding(tag)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_in_default_build(file_name: &str, constraint: &str) -> bool {
        excluded_from(file_name, &[constraint]) & 1 == 0
    }

    #[test]
    fn the_default_build_is_linux_on_amd64_without_cgo() {
        for constraint in ["unix", "go1.21 && !cgo", "windows || (linux && amd64)", "!purego", "!(arm || js)"]
        {
            assert!(is_in_default_build("a.go", constraint), "{constraint}");
        }
        for constraint in ["cgo", "integration", "linux && arm64", "!unix", "ignore"] {
            assert!(!is_in_default_build("a.go", constraint), "{constraint}");
        }
    }

    #[test]
    fn only_the_end_of_a_file_name_constrains() {
        for name in ["windows.go", "a_linux_amd64.go", "a_windows_thing.go", "a_unix.go"] {
            assert!(is_in_default_build(name, "gc"), "{name}");
        }
        for name in ["a_windows.go", "a_arm64_test.go", "a_darwin_amd64.go", "a_js.pb.go"] {
            assert!(!is_in_default_build(name, "gc"), "{name}");
        }
    }

    #[test]
    fn older_lines_are_joined() {
        let lines = ["// +build linux,386 darwin", "// +build !cgo"].map(Cow::from);
        assert_eq!(from_comments(lines.into_iter()).unwrap(), "(linux && 386 || darwin) && (!cgo)");
    }
}
