//! Which line stands for a resource: its doc comment's, or a written one.
//!
//! Invariant: a description of code that has changed since is never shown without saying so.

use aracne_model::{Description, Subject};
use aracne_topology::{Decl, Resource};

use crate::Query;
use crate::query::is_test;

const STALE: &str = "[stale] ";

/// Where a resource's written description is filed.
pub fn subject_of(resource: Resource<'_>) -> (&str, Subject) {
    match resource {
        Resource::Decl(decl) => (&decl.file.path, Subject::Symbol(decl.id)),
        Resource::Package(id) | Resource::Dependency(id) => ("", Subject::Outside(id.into())),
    }
}

impl<'g> Query<'g> {
    /// The one line that stands for a resource, to search; empty if there is none. To show it, take
    /// its [`Query::summary`].
    pub fn description(&self, resource: impl Into<Resource<'g>>) -> &'g str {
        self.described(resource.into()).0
    }

    /// Whether it has a description that is not stale.
    pub fn is_described(&self, resource: Resource<'g>) -> bool {
        matches!(self.described(resource), (text, false) if !text.is_empty())
    }

    /// What the source itself says.
    pub fn comment(&self, resource: Resource<'g>) -> &'g str {
        match resource {
            Resource::Decl(decl) => decl.description(),
            Resource::Package(id) => {
                let files = self.graph.package_files(id).into_iter().map(Decl::of_file);
                let described = files.filter(|file| !file.is_test() && !file.description().is_empty());
                described.min_by_key(|file| !file.name().starts_with("doc.")).map_or("", Decl::description)
            }
            Resource::Dependency(_) => "",
        }
    }

    /// Tests need none, since no context shows them.
    pub fn lacks_description(&self, resource: Resource<'g>) -> bool {
        let wanted = &self.config.descriptions;
        wanted.kinds.contains(&resource.kind())
            && (wanted.include_not_visible || !is_test(resource))
            && !self.is_described(resource)
    }

    pub(crate) fn shown_description(&self, resource: Resource<'g>) -> String {
        match self.described(resource) {
            (text, true) => [STALE, text].concat(),
            (text, false) => text.to_owned(),
        }
    }

    /// Tells a lazy fill, if one is listening, that the answer has a place for this description.
    pub fn want_description(&self, resource: impl Into<Resource<'g>>) {
        let resource = resource.into();
        if self.written.watches_gaps() && self.lacks_description(resource) {
            let (path, subject) = subject_of(resource);
            self.written.note_gap(path, subject);
        }
    }

    /// With whether it is stale.
    fn described(&self, resource: Resource<'g>) -> (&'g str, bool) {
        let ((path, subject), comment) = (subject_of(resource), self.comment(resource));
        let counts = |it: &&Description| comment.is_empty() || it.replaces_comment && !it.is_stale;
        self.written.get(path, &subject).filter(counts).map_or((comment, false), |it| (&it.text, it.is_stale))
    }
}
