//! From a request's flat steps to typed ones.

use aracne_proto::v1::RefactorStep;
use aracne_refactor::{Possible, Reshape, Step};

pub fn parse(steps: &[RefactorStep]) -> Result<Vec<Step>, String> {
    let numbered = |(index, step)| match steps.len() {
        1 => one(step),
        count => one(step).map_err(|why| format!("step {} of {count}: {why}", index + 1)),
    };
    steps.iter().enumerate().map(numbered).collect()
}

fn one(step: &RefactorStep) -> Result<Step, String> {
    let RefactorStep { op, id, name, possible, order, add, remove, file, lines, types, line } = step.clone();
    let texts = [
        ("id", &id),
        ("name", &name),
        ("possible", &possible),
        ("add", &add),
        ("remove", &remove),
        ("file", &file),
        ("lines", &lines),
        ("line", &line),
    ];
    let all = texts
        .map(|(key, it)| (key, it.is_empty()))
        .into_iter()
        .chain([("order", order.is_empty()), ("types", types.is_empty())]);
    let given: Vec<&str> = all.filter(|it| !it.1).map(|it| it.0).collect();
    let takes = |needed: &[&str], optional: &[&str]| {
        if let Some(missing) = needed.iter().find(|it| !given.contains(it)) {
            return Err(format!("{op} needs `{missing}`"));
        }
        match given.iter().find(|it| !needed.contains(it) && !optional.contains(it)) {
            Some(stray) => {
                Err(format!("{op} takes no `{stray}`; it takes {}", [needed, optional].concat().join(", ")))
            }
            None => Ok(()),
        }
    };
    let possible = match &*possible {
        "" => Possible::Unsaid,
        "leave" => Possible::Leave,
        "change" => Possible::Change,
        "refuse" => Possible::Refuse,
        other => return Err(format!("`possible` is leave, change or refuse, not `{other}`")),
    };
    match &*op {
        "rename" => {
            takes(&["id", "name"], &["possible"]).map(|()| Step::Rename { target: id, name, possible })
        }
        "signature" => {
            takes(&["id"], &["order", "add", "remove", "possible"])?;
            let changes: Vec<&str> = given[1..].iter().copied().filter(|it| *it != "possible").collect();
            let change = match changes[..] {
                ["order"] => Reshape::Order(order.into_iter().map(|it| it as usize).collect()),
                ["add"] => Reshape::Add(add),
                ["remove"] => Reshape::Remove(remove),
                _ => return Err("signature needs exactly one of `order`, `add` and `remove`".to_owned()),
            };
            Ok(Step::Signature { target: id, change, possible })
        }
        "move" => takes(&["id", "file"], &[]).map(|()| Step::Move { target: id, file }),
        "extract" => takes(&["lines", "name"], &["types"]).map(|()| Step::Extract { lines, name, types }),
        "inline" => takes(&["line"], &[]).map(|()| Step::Inline { line }),
        other => Err(format!("`op` is rename, signature, move, extract or inline, not `{other}`")),
    }
}
