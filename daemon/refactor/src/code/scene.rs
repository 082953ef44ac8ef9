//! One draft, as a step reads it. Each file is read and parsed once.

use std::cell::RefCell;
use std::sync::Arc;

use aracne_languages::common::Tree;
use aracne_model::{Expr, ExprId, Kind, Name, SymbolId};
use aracne_query::Query;
use aracne_topology::{Decl, File, FileId, Graph, Role};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use super::doc::{Doc, Parsed};
use super::text;
use crate::{Result, languages};

pub(crate) struct Scene<'a> {
    pub query: Query<'a>,
    pub graph: &'a Graph,
    texts: &'a Arena<Arc<[u8]>>,
    trees: &'a Arena<Parsed<'a>>,
    read: RefCell<FxHashMap<FileId, &'a [u8]>>,
    parsed: RefCell<FxHashMap<FileId, Doc<'a>>>,
    reassigned: RefCell<FxHashMap<Name, bool>>,
}

impl<'a> Scene<'a> {
    pub fn new(query: Query<'a>, texts: &'a Arena<Arc<[u8]>>, trees: &'a Arena<Parsed<'a>>) -> Scene<'a> {
        Scene {
            query,
            graph: query.graph,
            texts,
            trees,
            read: RefCell::default(),
            parsed: RefCell::default(),
            reassigned: RefCell::default(),
        }
    }

    pub fn file(&self, id: FileId) -> &'a File {
        self.graph.file(id).expect("IDs come from this graph")
    }

    pub fn text(&self, file: &File) -> Result<&'a [u8]> {
        if let Some(text) = self.read.borrow().get(&file.id) {
            return Ok(text);
        }
        let text: &'a [u8] = self.texts.alloc(self.query.source(file)?);
        self.read.borrow_mut().insert(file.id, text);
        Ok(text)
    }

    /// Refuses a file of a language in which only names can be changed.
    pub fn doc(&self, file: &'a File) -> Result<Doc<'a>> {
        if let Some(doc) = self.parsed.borrow().get(&file.id) {
            return Ok(*doc);
        }
        let text = self.text(file)?;
        let parse = |syntax| Some((syntax, aracne_languages::tree(file.dialect, text)?));
        let Some((syntax, tree)): Option<(_, Tree<'a>)> = languages::of(file).and_then(parse) else {
            refuse!("{} is {}, in which only `rename` is supported", file.path, file.dialect.label);
        };
        let doc = Doc::new(file, text, syntax, self.trees.alloc(Parsed::new(file, tree)));
        self.parsed.borrow_mut().insert(file.id, doc);
        Ok(doc)
    }

    /// Whether the fields of a name ever change, which takes a look at every file.
    pub fn remembered(&self, field: &str, decide: impl FnOnce() -> bool) -> bool {
        let known = self.reassigned.borrow().get(&Name::of(field)).copied();
        let answer = known.unwrap_or_else(decide);
        self.reassigned.borrow_mut().insert(Name::of(field), answer);
        answer
    }

    pub fn site(&self, file: &File, at: u32) -> String {
        text::site(&file.path, self.text(file).unwrap_or_default(), at)
    }

    /// The source files that resolve into `like`, and have an identifier with this name. By path.
    pub fn spelling(&self, name: &str, like: &File) -> Vec<&'a File> {
        let (name, family) = (Name::of(name), like.profile().family);
        let related =
            self.graph.files().filter(|it| !it.dialect.is_manifest && it.profile().family == family);
        let mut files: Vec<&File> =
            related.filter(|it| it.facts.texts.names().contains(&name)).map(|it| &**it).collect();
        files.sort_unstable_by_key(|it| &it.path);
        files
    }

    /// What a reference is linked to, each with its role.
    pub fn links(&self, file: &'a File, expr: ExprId) -> impl Iterator<Item = (Role, Decl<'a>)> + use<'a> {
        let (graph, facts) = (self.graph, &file.facts);
        let links = Decl { file, id: facts.node_around(facts.owner(expr)) }.links();
        let own =
            links[links.partition_point(|it| it.expr < expr)..].iter().take_while(move |it| it.expr == expr);
        own.filter(|it| it.role != Role::Imports)
            .filter_map(move |it| Some((it.role, graph.decl(it.target)?)))
    }

    /// The declaration that a reference surely names.
    pub fn named(&self, file: &'a File, expr: ExprId) -> Option<Decl<'a>> {
        if let Expr::Bound { symbol, .. } = file.facts.expr(expr)
            && file.facts.symbol(symbol).kind != Kind::Import
        {
            return Some(Decl { file, id: symbol });
        }
        let is_direct = |role| matches!(role, Role::Call | Role::Mention | Role::Imported);
        self.links(file, expr).find(|it| is_direct(it.0)).map(|it| it.1)
    }

    /// The file that an import's path leads to, if it is one of the project's.
    pub fn imported_file(&self, file: &'a File, import: SymbolId) -> Option<&'a File> {
        let facts = &file.facts;
        let mut path =
            std::iter::successors(Some(facts.symbol(import).value), |&step| match facts.expr(step) {
                Expr::Member { object, .. } => Some(object),
                _ => None,
            });
        let links = Decl::of_file(file).links();
        let link =
            path.find_map(|step| links.iter().find(|it| it.expr == step && it.role == Role::Imports))?;
        Some(self.file(link.target.file))
    }
}
