//! Vue and Svelte files. All but their scripts is blanked, so every position in the tree is the file's.

use aracne_model::Skip;

use super::lower::{self, Flavour, Template};
use super::markup::{self, Framework};
use super::{JAVASCRIPT_GRAMMAR, TSX_GRAMMAR, TYPESCRIPT_GRAMMAR, recovery};
use crate::common::{Builder, Tree};

pub(super) fn read(b: &mut Builder<'_>, framework: Framework) -> Result<(), Skip> {
    let source = b.source();
    let markup = markup::scan(source, framework);
    let mut text = vec![b' '; source.len()];
    for script in markup.scripts.iter().filter(|script| script.start < script.end) {
        text[script.range()].copy_from_slice(&source[script.range()]);
        // The end tag ends a comment or a statement.
        text[script.end as usize..].iter_mut().zip(b"\n;").for_each(|(blank, byte)| *blank = *byte);
    }
    let has_tsx = memchr::memmem::find(source, b"lang=\"tsx\"").is_some();
    let (grammar, flavour) = match (markup.is_typed, has_tsx) {
        (false, _) => (&JAVASCRIPT_GRAMMAR, Flavour::JavaScript),
        (true, false) => (&TYPESCRIPT_GRAMMAR, Flavour::TypeScript),
        (true, true) => (&TSX_GRAMMAR, Flavour::TypeScript),
    };
    if !markup.is_typed {
        recovery::disguise_attributes(&mut text);
    }
    let tree = Tree::parse(grammar, &text)?;
    b.syntax_errors(tree.error_positions());
    lower::script(b, tree.root(), flavour, Some(Template { markup: &markup, framework, grammar }));
    if markup.is_typed {
        b.note(super::modules::TYPED, "");
    } else {
        // Nothing checks a script in JavaScript, so only what it imports can be judged.
        tree.root()
            .children()
            .filter(|it| it.kind() != "import_statement")
            .for_each(|it| b.unchecked(it.span()));
        markup.template.into_iter().for_each(|template| b.unchecked(template));
    }
    #[cfg(feature = "artifacts")]
    crate::artifacts::annotate(b, tree.root(), super::FAMILY.family);
    Ok(())
}
