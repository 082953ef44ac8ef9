//! Which variables the extracted lines take, and which they give back.

use aracne_model::{Flags, Kind, SymbolId, Traits};

use super::Extraction;
use super::flow::{assigns, is_assigned_at};
use crate::Result;
use crate::change::Code;
use crate::code::effects::{free_locals, is_overwritten, is_written};
use crate::code::{Doc, Node, Walk};

#[derive(Clone)]
pub struct Variable<'a> {
    pub id: SymbolId,
    pub name: &'a str,
    pub declaration: Node<'a>,
    /// Its uses within the lines, and all the others.
    pub inside: Vec<Node<'a>>,
    pub outside: Vec<Node<'a>>,
    /// The lines declare it.
    pub is_fresh: bool,
    pub is_written: bool,
    /// Its value may be read once the lines have run.
    pub is_live: bool,
}

impl Variable<'_> {
    /// Its name, which must still mean it.
    pub fn code(&self, doc: Doc<'_>) -> Code {
        Code::standing(self.name, doc.file, self.declaration.start())
    }
}

impl<'a> Extraction<'_, 'a> {
    /// Whether the first assignment declares, and so a variable may have no value at all.
    fn binds_by_assigning(&self) -> bool {
        self.doc.file.profile().has(Traits::LAST_DECLARATION_WINS)
    }

    pub(super) fn find_variables(&mut self) -> Result<()> {
        let doc = self.doc;
        let is_own = |id: &SymbolId| {
            let name = doc.node_at(doc.facts.symbol(*id).at);
            let mut around = name
                .ancestors()
                .take_while(|it| self.anchor.holds(*it))
                .filter(|it| it.is_a(doc.kinds.functions));
            around.any(|it| it.field("name") != Some(name)) && self.anchor.holds(name)
        };
        let mut taken: Vec<SymbolId> = free_locals(doc, self.lines).into_iter().filter(is_own).collect();
        let implied: Vec<SymbolId> =
            self.implied_results().into_iter().filter(|id| !taken.contains(id)).collect();
        taken.extend(implied);
        for id in taken.into_iter().filter(|&id| !doc.facts.symbol(id).is(Flags::RECEIVER)) {
            match doc.facts.symbol(id).kind {
                Kind::TypeParameter => {}
                Kind::Import if doc.file.profile().has(Traits::IDS_FOLLOW_TYPE) => {}
                Kind::Local | Kind::Parameter => self.take(self.variable(id))?,
                _ if doc.file.profile().conventions.is_dynamic && doc.file.dialect.label != "typescript" => {
                    self.take(self.variable(id))?
                }
                _ => refuse!(
                    "the lines use `{}`, which is declared in the function",
                    doc.facts.symbol_text(id)
                ),
            }
        }
        for (_, id) in doc.symbols(self.lines).filter(|it| doc.facts.symbol(it.1).is(Flags::IN_BLOCK)) {
            self.give(self.variable(id))?;
        }
        Ok(())
    }

    /// The named results that a `return` with no values gives, if the lines have one.
    pub fn implied_results(&self) -> Vec<SymbolId> {
        let is_bare = self.own_nodes().any(|it| it.is_a("return_statement") && it.first_child().is_none());
        let list = self.function.field("result").filter(|_| is_bare);
        list.into_iter().flat_map(|it| self.doc.symbols(it.span())).map(|it| it.1).collect()
    }

    pub fn variable(&self, id: SymbolId) -> Variable<'a> {
        let doc = self.doc;
        let declaration = doc.node_at(doc.facts.symbol(id).at);
        let (inside, outside): (Vec<_>, Vec<_>) = doc.uses(id).into_iter().partition(|it| self.holds(*it));
        let is_fresh = self.holds(declaration);
        let later_writes: Vec<_> = outside
            .iter()
            .copied()
            .filter(|it| it.start() >= self.lines.end && is_overwritten(doc, *it))
            .collect();
        let sees_it = |it: &Node<'a>| !is_overwritten(doc, *it) && !is_assigned_at(doc, *it, &later_writes);
        let is_read_later =
            outside.iter().any(|it| self.is_after(*it) && sees_it(it) || self.is_in_other_function(*it));
        let is_seen_on_return =
            !self.leaves || self.function.descendants().any(|it| it.is_a("defer_statement"));
        let is_result =
            is_seen_on_return && declaration.ancestors().take(2).any(|it| it.field_name() == "result");
        let is_repeated = self.repeats(declaration).is_some_and(|around| {
            let is_read_again = outside.iter().any(|it| around.holds(*it) && !is_overwritten(doc, *it));
            is_read_again || !self.is_overwritten_first(&inside, is_fresh.then_some(declaration))
        });
        let is_finally_read =
            outside.iter().any(|it| it.start() >= self.lines.end && it.inside("finally_clause").is_some());
        let is_shared = !self.function.holds(declaration);
        let is_live = is_result
            || is_shared
            || is_finally_read
            || !self.leaves && (is_read_later || is_repeated)
            || self.leaves && outside.iter().any(|it| self.is_in_other_function(*it));
        let is_written = inside.iter().any(|it| is_written(doc, *it));
        Variable {
            id,
            name: doc.facts.symbol_text(id),
            declaration,
            inside,
            outside,
            is_fresh,
            is_written,
            is_live,
        }
    }

    /// The outermost loop around the lines through which a variable keeps its value.
    fn repeats(&self, declaration: Node<'a>) -> Option<Node<'a>> {
        let is_hoisted =
            self.binds_by_assigning() || self.doc.statement(declaration).is_a("variable_declaration");
        let loops = self.statements[0]
            .ancestors()
            .take_while(|it| *it != self.function)
            .filter(|it| it.is_a(self.doc.kinds.loops));
        loops.filter(|it| is_hoisted || !it.field("body").is_some_and(|body| body.holds(declaration))).last()
    }

    /// Whether it comes later, and is not in another branch than the lines.
    pub fn is_after(&self, node: Node<'a>) -> bool {
        let shared = node.ancestors().find(|it| it.holds(self.last()));
        node.start() >= self.lines.end
            && !shared.is_some_and(|it| it.is_a("if_statement if_expression match_block"))
    }

    fn is_in_other_function(&self, node: Node<'a>) -> bool {
        node.inside(self.doc.kinds.functions).is_some_and(|it| !it.holds(self.function))
    }

    /// Whether the lines never read the value that it had before them.
    fn is_overwritten_first(&self, inside: &[Node<'a>], declaration: Option<Node<'a>>) -> bool {
        let (writes, reads): (Vec<_>, Vec<_>) =
            inside.iter().copied().partition(|it| is_overwritten(self.doc, *it));
        let writes: Vec<_> = writes.into_iter().chain(declaration).collect();
        reads.into_iter().all(|it| is_assigned_at(self.doc, it, &writes))
    }

    fn is_surely_assigned(&self, variable: &Variable<'a>) -> bool {
        let own = variable.inside.iter().copied().filter(|it| is_overwritten(self.doc, *it));
        let writes: Vec<_> = own.chain(variable.is_fresh.then_some(variable.declaration)).collect();
        self.statements.iter().any(|it| assigns(self.doc, *it, &writes))
    }

    fn take(&mut self, variable: Variable<'a>) -> Result<()> {
        let (doc, name) = (self.doc, variable.name);
        let is_deferred = |it: &Node<'a>| it.inside(doc.kinds.functions) != Some(self.function);
        let written_later = variable.outside.iter().find(|it| {
            is_written(doc, **it)
                && (it.start() >= self.lines.end
                    || self.repeats(variable.declaration).is_some_and(|around| around.holds(**it)))
        });
        let shared = variable
            .outside
            .iter()
            .filter(|it| self.is_in_other_function(**it))
            .find(|it| variable.is_written || is_written(doc, **it));
        let captured = variable
            .inside
            .iter()
            .filter(|it| is_deferred(it))
            .find(|it| written_later.is_some() || variable.is_live && is_written(doc, **it));
        if let Some(site) = shared.or(captured) {
            refuse!("`{name}` is assigned, and shared with a closure, at {}", doc.site(site.start()));
        }
        let is_returned = variable.is_written && variable.is_live;
        let is_guarded = self.statements[0].ancestors().take_while(|it| *it != self.function).any(|it| {
            it.field_name() == "body" && it.parent().is_some_and(|it| it.kind().starts_with("try_"))
        });
        if is_returned && (self.leaves || is_guarded && self.statements.len() > 1) {
            refuse!("`{name}` is assigned, and other code may see that before the lines have ended");
        }
        let is_needed = !self.is_overwritten_first(&variable.inside, None)
            || is_returned && !self.is_surely_assigned(&variable);
        let holder = variable.declaration.parent().unwrap_or(variable.declaration);
        let is_given_a_value = !holder.is_a("variable_declarator let_declaration") || holder.has("=");
        let writes = variable
            .outside
            .iter()
            .copied()
            .filter(|it| is_overwritten(doc, *it))
            .chain(is_given_a_value.then_some(variable.declaration));
        let has_value = match doc.facts.symbol(variable.id).kind {
            Kind::Parameter => true,
            _ if is_given_a_value && !self.binds_by_assigning() || doc.file.dialect.label == "javascript" => {
                true
            }
            // The compiler has made sure of that.
            _ if !variable.is_written && !self.binds_by_assigning() => true,
            _ => {
                is_assigned_at(doc, self.statements[0], &writes.collect::<Vec<_>>())
                    || !self.function.holds(variable.declaration)
            }
        };
        if is_needed && !has_value {
            refuse!("`{name}` may have no value yet where the lines start");
        }
        if is_returned {
            self.outputs.push(variable.clone());
        }
        // Go does not let a variable go unread.
        let must_be_read = doc.file.profile().has(Traits::EMBEDDING)
            && (!is_returned
                || variable.inside.iter().any(|it| doc.statement(*it).is_a("short_var_declaration")));
        if is_needed || must_be_read { &mut self.inputs } else { &mut self.redeclared }.push(variable);
        Ok(())
    }

    fn give(&mut self, variable: Variable<'a>) -> Result<()> {
        let (doc, name) = (self.doc, variable.name);
        let is_in_lines_own = variable
            .declaration
            .ancestors()
            .filter(|it| it.is_a(doc.kinds.functions) && it.field("name") != Some(variable.declaration))
            .any(|it| self.holds(it));
        let is_hoisted =
            self.binds_by_assigning() || doc.statement(variable.declaration).is_a("variable_declaration");
        let is_carried = is_hoisted
            && !is_in_lines_own
            && variable.declaration.inside("for_in_clause").is_none()
            && self.repeats(variable.declaration).is_some()
            && !self.is_overwritten_first(&variable.inside, Some(variable.declaration));
        if is_carried || variable.outside.iter().any(|it| it.start() < self.lines.start) {
            refuse!("`{name}` is declared in the lines, and may be used before them");
        }
        if variable.outside.is_empty() || self.binds_by_assigning() && !variable.is_live {
            return Ok(());
        }
        let is_deferred = |it: &Node<'a>| it.inside(doc.kinds.functions) != Some(self.function);
        let is_written_after = variable.outside.iter().any(|it| is_written(doc, *it));
        if variable.inside.iter().any(|it| is_deferred(it) && (is_written_after || is_written(doc, *it))) {
            refuse!("`{name}` is assigned, and shared with a closure");
        }
        let is_value = doc.facts.symbol(variable.id).kind == Kind::Local
            || doc.file.profile().conventions.is_dynamic && !variable.declaration.is_a("type_identifier");
        if !is_value || self.leaves || self.binds_by_assigning() && !self.is_surely_assigned(&variable) {
            refuse!(
                "`{name}` is used after the lines, and they may not give it a value that can be returned"
            );
        }
        self.outputs.push(variable);
        Ok(())
    }
}
