//! JUnit XML, as pytest and Maven's Surefire write it.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use roxmltree::{Document, Node};

use super::found::{Context, Found};

const MAX_REPORT_BYTES: u64 = 64 << 20;

/// The reports written after `since` in the folder `name` of a Maven project, and of its modules.
pub fn files(project: &Path, name: &str, since: SystemTime) -> Vec<PathBuf> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let is_new =
        |entry: &fs::DirEntry| entry.metadata().and_then(|it| it.modified()).is_ok_and(|at| at >= since);
    let own = entries(&project.join(name)).filter(is_new).map(|entry| entry.path());
    let folders =
        entries(project).filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.path());
    let modules = folders.filter(|folder| folder.join("pom.xml").is_file());
    let mut all: Vec<PathBuf> = own.chain(modules.flat_map(|module| files(&module, name, since))).collect();
    all.retain(|path| path.extension().is_some_and(|it| it == "xml"));
    all.sort();
    all
}

/// Replaces what was read from the text, unless there is no report or one cannot be read.
pub fn read(reports: &[PathBuf], found: &mut Found) {
    let text = |path: &PathBuf| {
        fs::metadata(path)
            .ok()
            .filter(|it| it.len() <= MAX_REPORT_BYTES)
            .and_then(|_| fs::read_to_string(path).ok())
    };
    let Some(texts) = reports.iter().map(text).collect::<Option<Vec<_>>>() else { return };
    let documents: Result<Vec<_>, _> = texts.iter().map(|text| Document::parse(text)).collect();
    let Some(documents) = documents.ok().filter(|documents| !documents.is_empty()) else { return };
    found.tests = Some(Default::default());
    found.failures.clear();
    for (document, path) in documents.iter().zip(reports) {
        let module = path.ancestors().nth(3).unwrap_or(path);
        document
            .descendants()
            .filter(|it| it.has_tag_name("testcase"))
            .for_each(|it| case(it, module, found));
    }
}

fn case(case: Node<'_, '_>, module: &Path, found: &mut Found) {
    let child = |tag: &str| case.children().find(|it| it.has_tag_name(tag));
    let Some(failure) = child("failure").or_else(|| child("error")) else {
        let counts = found.counts();
        *if child("skipped").is_some() { &mut counts.skipped } else { &mut counts.passed } += 1;
        return;
    };
    let class = case.attribute("classname").unwrap_or_default();
    let name = [class, case.attribute("name").unwrap_or_default()].join(".");
    let mut context = Context::default();
    let text = failure.text().or(failure.attribute("message")).unwrap_or_default();
    text.lines().filter(|line| !super::test_runners::is_noise(line)).for_each(|line| context.push(line));
    // A Java frame names its file without the folder.
    let package = class.rsplit_once('.').map_or("", |(package, _)| package).replace('.', "/");
    let sources = module.join("src/test/java").join(package);
    found.counts().failed += 1;
    found.failure(name.trim_start_matches('.'), &context, &[&sources.to_string_lossy()]);
}
