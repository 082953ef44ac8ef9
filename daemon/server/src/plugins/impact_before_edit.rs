//! `impact-before-edit`: a few lines on what depends on the code that is about to change.

use std::collections::VecDeque;
use std::sync::{Mutex, PoisonError};

use aracne_analysis::ImpactRequest;
use aracne_gates::declaration_around;
use aracne_guard::{Event, Moment};
use aracne_indexer::View;
use aracne_model::Sources;
use aracne_topology::Decl;

use crate::calls::analysis;
use crate::service::Service;

const MAX_REMEMBERED: usize = 1024;

/// Each conversation hears of a target once. The latest first.
#[derive(Default)]
pub struct Told(Mutex<VecDeque<(String, String)>>);

impl Told {
    pub fn advise(&self, service: &Service, view: &View, event: &Event) -> Option<String> {
        let path = view.real_path(&event.edited_file().filter(|_| event.moment() == Moment::Before)?)?;
        let file =
            view.graph.file_at(&path).filter(|it| !it.dialect.is_manifest && !Decl::of_file(it).is_test())?;
        let source = view.indexed(&path, file.content).ok()?;
        let around = event.replaced_text().and_then(|old| declaration_around(file, lines_of(old, &source)?));
        if around.is_some_and(Decl::is_test) {
            return None;
        }
        let target = view.graph.id(around.unwrap_or(Decl::of_file(file)));
        let key = (event.conversation(), target.clone());
        let told = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if told().contains(&key) {
            return None;
        }
        let request = ImpactRequest { targets: vec![target.clone()], ..ImpactRequest::default() };
        let impact = analysis::of(service, view, &None).impact(&request).ok()?;
        if impact.files.rows.is_empty() && impact.tests.rows.is_empty() {
            return None;
        }
        if !event.is_late() {
            let mut told = told();
            told.truncate(MAX_REMEMBERED - 1);
            told.push_front(key);
        }
        Some(format!("Aracne: what depends on {target}\n{}", impact.brief().trim_end()))
    }
}

/// From its first occurrence to its last.
fn lines_of(text: &str, source: &[u8]) -> Option<[u32; 2]> {
    let (source, text) = (String::from_utf8_lossy(source).replace('\r', ""), text.trim().replace('\r', ""));
    let line = |at: usize| source[..at].matches('\n').count() as u32 + 1;
    Some([line(source.find(&text)?), line(source.rfind(&text)? + text.len())])
}
