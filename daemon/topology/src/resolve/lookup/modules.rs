//! Imports, and the members of modules and packages.

use aracne_model::{Expr, Flags, Imported, Kind, Name, Spaces, SymbolId, Traits};

use super::declarations::Wanted;
use crate::graph::key::UNSEEN;
use crate::graph::{File, Key};
use crate::resolve::memo::Question;
use crate::resolve::prelude::{ANY_DEPENDENCY, PRELUDE};
use crate::resolve::types::{External, Form, Module, Ty};
use crate::resolve::{Few, Resolver};
use crate::update::offers::{folded, is_piece};
use crate::view::{Decl, id_tokens};

impl<'a> Resolver<'a> {
    pub(in crate::resolve) fn import(&self, from: &'a File, specifier: &str) -> Imported {
        let from = self.touch(Decl::of_file(from)).file;
        if from.id == PRELUDE {
            return Imported::Standard(specifier.to_owned());
        }
        from.dialect.language.import(specifier, from.site(), &self.project)
    }

    pub(in crate::resolve) fn imported(&mut self, imported: Imported) -> Ty<'a> {
        let (id, is_standard) = match imported {
            Imported::Module(path) | Imported::MemberOf(path) => return self.module(&path),
            Imported::Inline(path, names) => {
                return names.iter().fold(self.module(&path), |outer, name| {
                    let inner = self.member(
                        outer,
                        Wanted { spaces: Spaces::TYPE, ..Wanted::special(self.file, Name::of(name)) },
                    );
                    self.force(inner)
                });
            }
            Imported::File(path) => {
                self.project.record(Key::path(&path));
                let Some(file) = self.project.graph.file_at(&path).filter(|file| !file.is_stand_in()) else {
                    return Ty::Unknown;
                };
                let root = self.touch(Decl::of_file(file));
                let module = Module { path: "", key: Key::members(root.symbol_ref()), root: Some(root) };
                return Ty::Module(self.arena.alloc(module));
            }
            Imported::Missing(_) => return Ty::Missing,
            Imported::Unknown => return Ty::Unknown,
            Imported::Dependency(id) => (id, false),
            Imported::Standard(id) => (id, true),
        };
        let id = &*self.arena.alloc_str(&id);
        let name = id_tokens(id).next_back().unwrap_or_default();
        let standard = match is_standard {
            true => self.prelude_module(SymbolId::FILE, Name::of(name)).or(Some(SymbolId::FILE)),
            false => self.prelude_module(SymbolId::FILE, ANY_DEPENDENCY),
        };
        self.external(External { form: Form::Item, name, dependency: Some(id), standard, is_plain: true })
    }

    pub(in crate::resolve) fn implied_imports(&mut self, from: &'a File) -> &'a [Ty<'a>] {
        if from.id == PRELUDE || !from.profile().has(Traits::EXTENSION_FUNCTIONS) {
            return &[];
        }
        let all = self.remember(Question::ImpliedImports(from.id), |this| {
            let site = this.touch(Decl::of_file(from)).file.site();
            let implied = from.dialect.language.implied_imports(site, &this.project);
            let all: Vec<Ty<'a>> = implied.into_iter().map(|one| this.imported(one)).collect();
            Ty::Both(this.arena.alloc_slice_copy(&all))
        });
        if let Ty::Both(all) = all { all } else { &[] }
    }

    pub(in crate::resolve) fn prelude_module(&self, parent: SymbolId, name: Name) -> Option<SymbolId> {
        let facts = &self.prelude.file.facts;
        facts.members_named(parent, name).find(|&id| facts.symbol(id).kind == Kind::Module)
    }

    pub(in crate::resolve) fn module(&self, path: &str) -> Ty<'a> {
        let key = Key::module(self.profile, path);
        let root = (!self.has(Traits::PACKAGES)).then(|| self.offered(key).first().copied()).flatten();
        Ty::Module(self.arena.alloc(Module { path: self.arena.alloc_str(path), key, root }))
    }

    /// A file's own module, or an inline one, as a value.
    pub(in crate::resolve) fn module_at(&self, root: Decl<'a>) -> Ty<'a> {
        if root.is_file() && root.file.id != PRELUDE {
            return self.module(&self.touch(root).file.placement().module);
        }
        if is_piece(root.symbol()) && root.file.id != PRELUDE {
            return self.module(root.name());
        }
        Ty::Module(self.arena.alloc(Module {
            path: "",
            key: Key::members(root.symbol_ref()),
            root: Some(root),
        }))
    }

    /// An import brings in a name in every space; this finds what it is in some.
    pub(in crate::resolve) fn follow_import(&mut self, import: Decl<'a>, spaces: Spaces) -> Ty<'a> {
        self.remember(Question::Import(import, spaces), |this| {
            let (file, symbol) = (import.file, this.touch(import).symbol());
            let found = match file.facts.expr(symbol.value) {
                Expr::Member { object, name, spaces: own, .. } if own.intersects(spaces) => {
                    let object = this.value(file, object);
                    this.member(object, Wanted::new(file, name, own & spaces))
                }
                Expr::Name { name, spaces: own, scope, .. } if own.intersects(spaces) => {
                    this.lookup_name(import.at(scope), Wanted::new(file, name, own & spaces))
                }
                _ => this.meaning(file, symbol.value),
            };
            if found == Ty::Missing && symbol.is(Flags::UNCHECKED) { Ty::Unknown } else { found }
        })
    }

    pub(in crate::resolve) fn module_member(
        &mut self,
        module: &'a Module<'a>,
        wanted: Wanted<'a>,
        by_glob: bool,
    ) -> Ty<'a> {
        let found = match module.root {
            Some(root) if self.has(Traits::LINKAGE) => return self.namespace_member(root, wanted),
            Some(root) => self
                .remember(Question::ModuleMember(module.key, wanted.name, wanted.spaces, by_glob), |this| {
                    this.exported(root, Wanted { from: root.file, ..wanted }, by_glob)
                }),
            None if self.has(Traits::PACKAGES) => match self.in_package(module.key, wanted) {
                Ty::Named(named) if by_glob && named.hits[0].decl.symbol().is(Flags::NOT_GLOBBED) => {
                    Ty::Missing
                }
                found => found,
            },
            None => Ty::Unknown,
        };
        if found.is_known() || by_glob || module.path.is_empty() || wanted.text.is_empty() {
            return found;
        }
        match self.file.dialect.language.submodule(module.path, wanted.text, &self.project) {
            Some(Imported::MemberOf(path)) => match self.module(&path) {
                Ty::Module(home) if wanted.spaces.contains(Spaces::MACRO) => {
                    let exported = self.module_member(home, Wanted { spaces: Spaces::MACRO, ..wanted }, true);
                    if exported.is_known() { exported } else { found }
                }
                _ => found,
            },
            Some(imported) => self.imported(imported),
            None => found,
        }
    }

    fn exported(&mut self, root: Decl<'a>, wanted: Wanted<'a>, by_glob: bool) -> Ty<'a> {
        let hidden = if by_glob { Flags::FILE_PRIVATE | Flags::NOT_GLOBBED } else { Flags::FILE_PRIVATE };
        let mut own = self.declared(root, wanted);
        own.retain(|decl| !decl.symbol().is(hidden));
        let found = self.refer(own, &[], wanted);
        if !found.is_absent() {
            return found;
        }
        let globbed = self.in_globs(root, wanted, false);
        if globbed.is_known() || wanted.name == Name::MODULE_VALUE {
            return globbed;
        }
        let whole = Wanted::special(root.file, Name::MODULE_VALUE);
        let whole = self.refer(self.declared(root, whole), &[], whole);
        if whole.is_absent() {
            return globbed;
        }
        let whole = self.force(whole);
        self.member(whole, wanted)
    }

    /// `Missing` only if the scope and everything that it globs can be seen in full.
    pub(in crate::resolve) fn in_globs(
        &mut self,
        scope: Decl<'a>,
        wanted: Wanted<'a>,
        is_inside: bool,
    ) -> Ty<'a> {
        let mut is_certain = scope.symbol().kind != Kind::Module || !self.is_open(scope);
        let mut outside = None;
        let globs = self
            .touch(scope)
            .symbol()
            .is(Flags::HAS_GLOBS)
            .then(|| self.declared(scope, Wanted::special(scope.file, Name::GLOB)));
        let mut globs: Few<Decl<'a>> = globs.unwrap_or_default();
        globs.retain(|glob| {
            (is_inside || !glob.symbol().is(Flags::FILE_PRIVATE))
                && glob.symbol().spaces.intersects(wanted.spaces)
        });
        let all = globs.clone();
        self.keep_built(&mut globs, scope.file);
        // What only another build brings in is meant by the code of that build.
        if self.has(Traits::IDS_FOLLOW_TYPE) {
            let others: Few<Decl<'a>> = all.into_iter().filter(|glob| !globs.contains(glob)).collect();
            globs.extend(others);
        }
        if self.has(Traits::LAST_DECLARATION_WINS) {
            globs.reverse();
        }
        for glob in globs {
            let found = match self
                .remember(Question::Value(glob), |this| this.value(glob.file, glob.symbol().value))
            {
                Ty::Module(module) => self.module_member(module, wanted, !self.is_inside(scope.file, module)),
                source => self.member(source, wanted),
            };
            match found {
                // Any name seems to be in an outside module, so the others are asked first.
                Ty::External(_) | Ty::Unknown => is_certain = false,
                Ty::Named(named) if named.hits[0].decl.file.id == PRELUDE => {
                    outside = outside.or(Some(found))
                }
                _ if found.is_known() => return found,
                _ => {}
            }
        }
        outside.unwrap_or(if is_certain { Ty::Missing } else { Ty::Unknown })
    }

    /// Where modules form a tree, those inside one see its private names.
    fn is_inside(&self, file: &'a File, module: &Module<'a>) -> bool {
        module.root.filter(|_| self.has(Traits::IDS_FOLLOW_TYPE)).is_some_and(|root| {
            let [own, other] = [file, root.file].map(|file| self.touch(Decl::of_file(file)).file.placement());
            let rest = own.prefix.strip_prefix(&other.prefix);
            let is_below =
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(self.profile.separator));
            own.unit == other.unit && (other.module == other.unit || is_below)
        })
    }

    pub(in crate::resolve) fn in_package(&mut self, package: Key, wanted: Wanted<'a>) -> Ty<'a> {
        let mut found = self.offered(Key::module_member(package, wanted.name));
        if found.is_empty() && self.has(Traits::CASE_BLIND) {
            found = self.offered(Key::module_member(package, folded(wanted.text)));
        }
        found.retain(|decl| self.touch(*decl).symbol().spaces.intersects(wanted.spaces));
        self.keep_built(&mut found, wanted.from);
        if self.has(Traits::OVERLOADS) && found.len() > 1 {
            // Functions overload across the files of a package.
            let is_function = |decl: &Decl<'a>| decl.symbol().kind == Kind::Function;
            let (mut functions, mut others): (Few<_>, Few<_>) = found.into_iter().partition(is_function);
            self.nearest_first(&mut functions, wanted.from);
            self.keep_nearest(&mut others, wanted.from);
            found = others.into_iter().chain(functions).collect();
        } else {
            self.keep_nearest(&mut found, wanted.from);
        }
        match self.refer(found, &[], wanted) {
            Ty::Missing if self.package_is_open(package) => Ty::Unknown,
            found => found,
        }
    }

    /// Whether it has no file at all, or one that we could not read in full.
    pub(in crate::resolve) fn package_is_open(&self, package: Key) -> bool {
        let has = |key| self.project.graph.offers.has(self.project.record(key));
        !has(package) || has(Key::module_member(package, UNSEEN))
    }
}
