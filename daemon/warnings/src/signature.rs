//! What a function asks of its callers, and whether a change to that breaks a call.
//!
//! Invariant: only what a call relies on counts. Parameters that it leaves out, the names of those that
//! it fills by position, and types that became wider or unstated are all free to change.

use aracne_model::{Expr, ExprId, Flags, Kind, List, Name, SymbolId};
use aracne_topology::{Decl, File};
use serde::{Deserialize, Serialize};

/// Deeper than this, a type is not compared.
const MAX_DEPTH: usize = 16;
/// Stands for a part of a type that says nothing.
const ANY: &str = "_";
const NULL: &str = "null";

/// Part of a stored format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Signature {
    parameters: Vec<Parameter>,
    result: Type,
    is_async: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Parameter {
    name: String,
    takes: Takes,
    is_optional: bool,
    ty: Type,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Takes {
    Position,
    Keyword,
    Rest,
    RestKeywords,
}

/// The alternatives of a declared type, spelled without qualifiers. None if it says nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
struct Type(Vec<String>);

impl Type {
    fn of(function: Decl, expr: ExprId) -> Type {
        let mut text = String::new();
        Speller { function, write: &mut |part| text.push_str(part) }.alternatives(expr, "\n", 0);
        let top = function.file.profile().top_type;
        let says_nothing = text.lines().any(|one| one == ANY || Some(Name::of(one)) == top);
        Type(text.lines().filter(|_| !says_nothing).map(str::to_owned).collect())
    }

    /// Whether a value of this type may not be one of `wanted`.
    fn escapes(&self, wanted: &Type) -> bool {
        !wanted.0.is_empty() && self.0.iter().any(|one| !wanted.0.contains(one))
    }

    fn mentions(&self, is_name: &impl Fn(&str) -> bool) -> bool {
        self.0.iter().flat_map(|one| one.split(|it: char| !it.is_alphanumeric() && it != '_')).any(is_name)
    }

    fn show(&self) -> String {
        format!("`{}`", self.0.join(" | "))
    }
}

impl Signature {
    pub fn of(function: Decl) -> Signature {
        let parameters = explicit_parameters(function).map(|parameter| {
            let symbol = parameter.symbol();
            let kinds = [
                (Flags::REST, Takes::Rest),
                (Flags::REST_KEYWORDS, Takes::RestKeywords),
                (Flags::KEYWORD_ONLY, Takes::Keyword),
            ];
            Parameter {
                name: parameter.name().to_owned(),
                takes: kinds.iter().find(|(flag, _)| symbol.is(*flag)).map_or(Takes::Position, |kind| kind.1),
                is_optional: symbol.is(Flags::OPTIONAL | Flags::REST | Flags::REST_KEYWORDS),
                ty: Type::of(function, symbol.ty),
            }
        });
        let symbol = function.symbol();
        Signature {
            parameters: parameters.collect(),
            result: Type::of(function, symbol.ty),
            is_async: symbol.is(Flags::ASYNC),
        }
    }

    /// Differs between two versions of a function whenever their signatures do, and allocates nothing.
    pub fn print(function: Decl) -> Name {
        let mut hash = Name::ANONYMOUS;
        for part in explicit_parameters(function).chain([function]) {
            hash = hash.with(part.symbol().flags.bits().into()).with(part.file.facts.symbol_name(part.id).0);
            let write = &mut |text: &str| hash = hash.with(Name::of(text).0);
            Speller { function, write }.alternatives(part.symbol().ty, "|", 0);
        }
        hash
    }

    /// Drops the types that mention certain names. A type that was renamed is still the same type.
    pub fn forget_types(&mut self, is_name: impl Fn(&str) -> bool) {
        let types = self.parameters.iter_mut().map(|it| &mut it.ty).chain([&mut self.result]);
        types.filter(|ty| ty.mentions(&is_name)).for_each(|ty| ty.0.clear());
    }

    fn taking(&self, takes: Takes) -> impl Iterator<Item = &Parameter> {
        self.parameters.iter().filter(move |parameter| parameter.takes == takes)
    }

    fn named(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    fn least(&self) -> usize {
        self.taking(Takes::Position).filter(|parameter| !parameter.is_optional).count()
    }

    fn most(&self) -> usize {
        self.taking(Takes::Rest).next().map_or(self.taking(Takes::Position).count(), |_| usize::MAX)
    }

    /// Whether the arguments fit in number and by keyword. A spread may.
    pub fn admits(&self, caller: &File, arguments: List<ExprId>) -> bool {
        let (given, keywords) =
            shape(caller, arguments, self.parameters.last().map_or("", |last| &last.name));
        let Some(given) = given else { return true };
        let by_keyword = self.taking(Takes::Position).skip(given).chain(self.taking(Takes::Keyword));
        let takes_any_keyword = self.taking(Takes::RestKeywords).next().is_some();
        given <= self.most()
            && by_keyword.filter(|it| !it.is_optional).all(|it| keywords.contains(&&*it.name))
            && (takes_any_keyword || keywords.iter().all(|name| self.named(name).is_some()))
    }

    /// Why a call that fitted this signature may not fit `now`. Completes "A calls B, which …".
    pub fn breach(
        &self,
        now: &Signature,
        caller: &File,
        arguments: List<ExprId>,
        uses_result: bool,
    ) -> Option<String> {
        let (given, keywords) =
            shape(caller, arguments, self.parameters.last().map_or("", |last| &last.name));
        let (is_spread, given) = (given.is_none(), given.unwrap_or(usize::MAX));

        let by_position = self.taking(Takes::Position).zip(now.taking(Takes::Position)).take(given);
        let rest = self.taking(Takes::Rest).zip(now.taking(Takes::Rest));
        let rest = rest.filter(|_| given > self.taking(Takes::Position).count());
        let by_name = keywords.iter().filter_map(|name| self.named(name).zip(now.named(name)));
        let mut filled = by_position.chain(rest).chain(by_name);
        let retyped = filled.find(|(then, now)| then.ty.escapes(&now.ty)).map(|(then, now)| {
            format!("now takes {} for `{}`, not {}", now.ty.show(), now.name, then.ty.show())
        });
        let uncounted = || is_spread.then(|| self.breach_of_spread(now, &keywords)).flatten();
        uncounted()
            .or(retyped)
            .or_else(|| self.breach_of_order(now, given))
            .or_else(|| uses_result.then(|| self.breach_of_result(now, caller.profile().future)).flatten())
    }

    /// An argument that was meant for one parameter now goes to another, which was put before it.
    fn breach_of_order(&self, now: &Signature, given: usize) -> Option<String> {
        let has_moved = |(then, instead): &(&Parameter, &Parameter)| {
            then.name != instead.name
                && !then.name.trim_start_matches('_').is_empty()
                && now.taking(Takes::Position).any(|it| it.name == then.name)
        };
        let mut filled = self.taking(Takes::Position).zip(now.taking(Takes::Position)).take(given);
        let (then, instead) = filled.find(has_moved)?;
        Some(format!("now takes `{}` in the place of `{}`", instead.name, then.name))
    }

    /// The call's arguments cannot be counted, so all that is known of them is that they fitted.
    fn breach_of_spread(&self, now: &Signature, keywords: &[&str]) -> Option<String> {
        let is_new_need = |it: &&Parameter| {
            !it.is_optional
                && !keywords.contains(&&*it.name)
                && self.named(&it.name).is_none_or(|then| then.is_optional)
                && (it.takes == Takes::Keyword || now.least() > self.least())
        };
        if let Some(needed) = now.parameters.iter().rfind(is_new_need) {
            return Some(format!("now also needs `{}`", needed.name));
        }
        let takes_any_keyword = now.taking(Takes::RestKeywords).next().is_some();
        let is_dropped = |it: &&Parameter| match it.takes {
            Takes::Position | Takes::Rest => now.named(&it.name).is_none() && now.most() < self.most(),
            Takes::Keyword => now.named(&it.name).is_none() && !takes_any_keyword,
            Takes::RestKeywords => !takes_any_keyword,
        };
        self.parameters.iter().find(is_dropped).map(|dropped| format!("no longer takes `{}`", dropped.name))
    }

    fn breach_of_result(&self, now: &Signature, future: Option<Name>) -> Option<String> {
        if now.result.escapes(&self.result) && self.result.0 != [NULL] {
            return Some(format!("now returns {}, not {}", now.result.show(), self.result.show()));
        }
        // Where the declared result says `Promise`, the keyword is only a way of writing the body.
        let says_so = |it: &Signature| {
            it.result.0.is_empty() || it.result.mentions(&|name| Some(Name::of(name)) == future)
        };
        (self.is_async != now.is_async && !says_so(self) && !says_so(now))
            .then(|| if now.is_async { "is now async" } else { "is no longer async" }.to_owned())
    }
}

/// How many arguments a call gives by position, unless it has a spread, and its keywords.
fn shape<'a>(caller: &'a File, arguments: List<ExprId>, last: &'a str) -> (Option<usize>, Vec<&'a str>) {
    let facts = &*caller.facts;
    let all = || facts.list(arguments).map(|argument| facts.expr(argument));
    let keyword = |it| if let Expr::Keyword { name, .. } = it { Some(facts.text(name)) } else { None };
    let keywords: Vec<&str> =
        all().filter_map(keyword).map(|name| if name.is_empty() { last } else { name }).collect();
    let is_spread = all().any(|argument| matches!(argument, Expr::Spread { .. }));
    ((!is_spread).then(|| all().count() - keywords.len()), keywords)
}

fn explicit_parameters(function: Decl<'_>) -> impl Iterator<Item = Decl<'_>> {
    let all = function.file.facts.list(function.detail().parameters).map(move |id| function.at(id));
    all.filter(|parameter| !parameter.symbol().is(Flags::RECEIVER))
}

/// Writes a type expression of a function, piece by piece.
struct Speller<'a> {
    function: Decl<'a>,
    write: &'a mut dyn FnMut(&str),
}

impl Speller<'_> {
    fn alternatives(&mut self, id: ExprId, separator: &str, depth: usize) {
        let facts = &*self.function.file.facts;
        match facts.expr(id) {
            _ if depth > MAX_DEPTH => (self.write)(ANY),
            Expr::Either { items } => self.list(["", separator, ""], items, depth),
            Expr::Both { items } => self.list(["", " & ", ""], items, depth),
            Expr::Tuple { items } => self.list(["(", ", ", ")"], items, depth),
            Expr::Null => (self.write)(NULL),
            Expr::Name { name, .. } if self.is_type_parameter(facts.name(name)) => (self.write)(ANY),
            Expr::Name { name, .. } | Expr::Member { name, .. } | Expr::Builtin { name } => {
                (self.write)(facts.text(name).trim_start_matches("__"));
            }
            Expr::Bound { symbol, .. } | Expr::This { class: symbol } => self.symbol(symbol),
            Expr::Apply { generic, arguments } => {
                self.alternatives(generic, " | ", depth + 1);
                self.list(["<", ", ", ">"], arguments, depth);
            }
            Expr::Signature { parameters, result } => {
                self.list(["(", ", ", ") -> "], parameters, depth);
                self.alternatives(result, " | ", depth + 1);
            }
            Expr::Keyword { value: inner, .. }
            | Expr::TypeOf { value: inner }
            | Expr::Instance { ty: inner }
            | Expr::Prefer { first: inner, .. } => self.alternatives(inner, separator, depth + 1),
            _ => (self.write)(ANY),
        }
    }

    fn list(&mut self, [open, separator, close]: [&str; 3], items: List<ExprId>, depth: usize) {
        (self.write)(open);
        for (index, item) in self.function.file.facts.list(items).enumerate() {
            (self.write)(if index == 0 { "" } else { separator });
            self.alternatives(item, if open.is_empty() { separator } else { " | " }, depth + 1);
        }
        (self.write)(close);
    }

    fn symbol(&mut self, id: SymbolId) {
        let named = self.function.at(id);
        let is_free = named.symbol().kind == Kind::TypeParameter || named.name().is_empty();
        (self.write)(if is_free { ANY } else { named.name() });
    }

    fn is_type_parameter(&self, name: Name) -> bool {
        let facts = &self.function.file.facts;
        let mut declared =
            facts.ancestry(self.function.id).flat_map(|id| facts.list(facts.detail(id).type_parameters));
        declared.any(|parameter| facts.symbol_name(parameter) == name)
    }
}
