//! A repository in memory, to put questions to.

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{env, fs, io};

use aracne_language_tests::fixture::Fixture;
use aracne_language_tests::{Source, graph_of};
use aracne_model::config::Config;
use aracne_model::{ContentHash, Outdated, Sources, Written};
use aracne_query::Query;
use aracne_topology::Graph;

const CART: &str =
    "from stock import hold\n\nclass Cart:\n    def add(self, sku):\n        return hold(sku)\n";
const STOCK: &str =
    "LIMIT = 50\n\ndef hold(sku):\n    \"\"\"Reserves one unit.\"\"\"\n    return sku < LIMIT\n";

/// The files that the seeds name, and every language's fixture of IDs. They are on the disk too, where
/// a command line's globs and folders are looked for.
pub static SHOP: LazyLock<Project> = LazyLock::new(|| {
    let own = [("cart.py", CART), ("stock.py", STOCK), ("sub/año nuevo.md", "hold é\r\n")];
    let mut sources = Vec::from(own.map(|(path, text)| (path.to_owned(), text.into())));
    sources.extend(Fixture::all("/ids.txt").into_iter().flat_map(|fixture| fixture.sources));
    let root = env::temp_dir().canonicalize().expect("a temporary folder").join("aracne-fuzz");
    for (path, bytes) in &sources {
        let path = root.join(path);
        let written =
            fs::create_dir_all(path.parent().expect("a folder")).and_then(|()| fs::write(path, bytes));
        written.expect("the temporary folder can be written");
    }
    Project { root, ..Project::of(sources) }
});

pub struct Project {
    pub graph: Graph,
    /// By path.
    pub sources: Vec<Source>,
    pub root: PathBuf,
    written: Written,
}

impl Project {
    pub fn of(mut sources: Vec<Source>) -> Project {
        sources.sort_by(|one, other| one.0.cmp(&other.0));
        sources.dedup_by(|one, other| one.0 == other.0);
        Project { graph: graph_of(&sources), sources, root: "/project".into(), written: Written::default() }
    }

    pub fn query<'a>(&'a self, config: &'a Config) -> Query<'a> {
        let Project { graph, root, written, .. } = self;
        Query { graph, sources: self, config, written, root, working_folder: root }
    }
}

impl Sources for Project {
    fn indexed(&self, path: &str, _: ContentHash) -> Result<Arc<[u8]>, Outdated> {
        Ok(self.read(path).expect("an indexed file is one of ours"))
    }

    fn read(&self, path: &str) -> io::Result<Arc<[u8]>> {
        let found = self.sources.iter().find(|(other, _)| other == path);
        Ok(found.ok_or(io::ErrorKind::NotFound)?.1.as_slice().into())
    }

    fn real_path(&self, absolute: &Path) -> Option<String> {
        Some(absolute.canonicalize().ok()?.strip_prefix(&self.root).ok()?.to_str()?.to_owned())
    }

    fn files_under(&self, folder: &str) -> Vec<Arc<str>> {
        let paths = self.sources.iter().map(|(path, _)| path.as_str());
        paths.filter(|path| *path != folder && Path::new(path).starts_with(folder)).map(Arc::from).collect()
    }
}
