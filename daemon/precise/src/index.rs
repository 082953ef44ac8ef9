//! A file of SCIP. It is read a document at a time, so that one that was cut short still gives the others.

use std::fs;
use std::path::Path;
use std::time::SystemTime;

use protobuf::CodedInputStream;
use scip::types::{Document, Metadata};

use crate::{Outcome, Refusal, State};

/// Protocol buffers can be no larger.
const MAX_BYTES: u64 = i32::MAX as u64;
/// The tags of `Index.metadata` and `Index.documents`. The first is also that of `Document.relative_path`.
const FIRST_FIELD: u32 = 1 << 3 | 2;
const SECOND_FIELD: u32 = 2 << 3 | 2;

#[derive(Default)]
pub struct Index {
    pub outcome: Outcome,
    pub(crate) tool: String,
    /// The URI of the folder that its paths start from, on the machine that made it.
    pub(crate) project_root: String,
    /// Where its paths may start in the repository, the likeliest first.
    pub(crate) folders: Vec<String>,
    pub(crate) documents: Vec<Document>,
    /// A file that was written after this is not the one that it describes.
    pub(crate) made: Option<SystemTime>,
}

impl From<Outcome> for Index {
    fn from(outcome: Outcome) -> Index {
        Index { outcome, ..Index::default() }
    }
}

impl Index {
    /// An index that was made elsewhere. If it lies in the repository, it may be of its own folder.
    pub fn at(path: &Path, root: &Path) -> Index {
        let inside = path.parent().and_then(|folder| folder.strip_prefix(root).ok());
        let shown = path.strip_prefix(root).unwrap_or(path).to_string_lossy();
        let mut index = Index::read(path, Outcome::of(&shown, ""));
        let made_in = index.project_root.trim_end_matches('/');
        index.folders.extend(made_in.match_indices('/').map(|(at, _)| made_in[at + 1..].to_owned()));
        index.folders.extend(inside.map(|folder| folder.to_string_lossy().replace('\\', "/")));
        index.folders.push(String::new());
        index
    }

    pub(crate) fn read(path: &Path, outcome: Outcome) -> Index {
        let failed = |message: String| Index::from(outcome.clone().ended(State::Failed, message));
        let (made, bytes) = match fs::metadata(path) {
            Ok(found) if !found.is_file() => return failed("not a regular file".to_owned()),
            Ok(found) if found.len() > MAX_BYTES => return failed("larger than 2 GiB".to_owned()),
            found => (found.and_then(|it| it.modified()).ok(), fs::read(path)),
        };
        let bytes = match bytes {
            Ok(bytes) => bytes,
            Err(error) => return failed(format!("cannot be read: {error}")),
        };
        let mut index = Index { made, ..Index::from(outcome.clone()) };
        let (mut stream, mut start) = (CodedInputStream::from_bytes(&bytes), 0);
        while start < bytes.len() && index.read_field(&mut stream).is_ok() {
            start = stream.pos() as usize;
        }
        if index.tool.is_empty() && index.project_root.is_empty() {
            return failed("not a SCIP index".to_owned());
        }
        if start < bytes.len() {
            let message =
                format!("truncated or damaged at byte {start}; the files from there on keep their own edges");
            index.outcome = index.outcome.ended(State::Truncated, message);
            let reason = "the index is truncated in this file's part".to_owned();
            index
                .outcome
                .refused
                .extend(path_of_document(&bytes[start..]).map(|path| Refusal { path, reason }));
        }
        index
    }

    fn read_field(&mut self, stream: &mut CodedInputStream<'_>) -> protobuf::Result<()> {
        match stream.read_raw_varint32()? {
            FIRST_FIELD => {
                let metadata: Metadata = stream.read_message()?;
                (self.tool, self.project_root) = (metadata.tool_info.name.clone(), metadata.project_root);
            }
            SECOND_FIELD => {
                // By its length first: a stream that ends between two of its fields is no error to the parser.
                let document: Document = protobuf::Message::parse_from_bytes(&stream.read_bytes()?)?;
                // Documentation is most of an index.
                self.documents.push(Document { symbols: Vec::new(), ..document });
            }
            _ => drop(stream.read_bytes()?),
        }
        Ok(())
    }
}

/// The path that a document starts with, as every indexer writes them.
fn path_of_document(field: &[u8]) -> Option<String> {
    let mut stream = CodedInputStream::from_bytes(field);
    let [tag, _length, inner] = [(); 3].map(|()| stream.read_raw_varint32().ok());
    (tag? == SECOND_FIELD && inner? == FIRST_FIELD).then(|| stream.read_string().ok())?
}
