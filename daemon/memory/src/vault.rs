//! The memories as Markdown: a file for each project and day. Nothing is ever read back from it.
//!
//! Invariant: a file is written only inside a write to the database, whose lock keeps two writers apart.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;

use aracne_proto::v1::{Memory, MemorySession};

use crate::Result;
use crate::home::{Home, cannot, replace};
use crate::store::{Db, date, memories, within};

/// Which file a memory is in.
pub struct Page<'a> {
    pub project: &'a str,
    pub date: &'a str,
}

impl<'a> Page<'a> {
    pub fn of(memory: &'a Memory) -> Page<'a> {
        Page { project: &memory.project, date: date(&memory.created_at) }
    }

    pub fn path(&self, home: &Home) -> PathBuf {
        home.folder.join("vault").join(self.project).join(format!("{}-session.md", self.date))
    }

    /// For a memory that has just been stored.
    pub fn append(&self, db: &Db, home: &Home, memory: &Memory) -> Result<()> {
        let path = self.path(home);
        match File::options().append(true).open(&path) {
            Ok(mut file) => file.write_all(section(memory).as_bytes()).map_err(cannot("write", &path)),
            Err(_) => self.rewrite(db, home),
        }
    }

    pub fn rewrite(&self, db: &Db, home: &Home) -> Result<()> {
        let (Page { project, date }, path, mut sections) = (self, self.path(home), String::new());
        let sql =
            memories::select("project = ?1 AND created_at BETWEEN ?2 AND ?2 || 'U' ORDER BY created_at, no");
        db.each(&sql, &[project, date], &mut |row| {
            sections += &section(&memories::read(row)?.memory);
            Ok(())
        })?;
        if !sections.is_empty() {
            let head = format!(
                "# {project}, {date}\n\nA mirror of `arac memory`. Changes made here are overwritten.\n"
            );
            return replace(&path, (head + &sections).as_bytes()).map_err(cannot("write", &path));
        }
        match fs::remove_file(&path) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(cannot("remove", &path)(error)),
            _ => {
                // This fails while the project has other days.
                let _ = fs::remove_dir(path.parent().expect("a file in a folder"));
                Ok(())
            }
        }
    }
}

/// The files that there should be, the latest first.
pub fn sessions(db: &Db, home: &Home, scope: &str) -> Result<Vec<MemorySession>> {
    let sql = format!(
        "SELECT substr(created_at, 1, 10), project, count(*) FROM memories WHERE {} GROUP BY 1, 2 ORDER BY 1 DESC, 2",
        within(scope)
    );
    let days: Vec<(String, String, u32)> = db.all(&sql, &[&scope], |row| row.try_into())?;
    let session = |(date, project, count): (String, String, u32)| {
        let path = Page { project: &project, date: &date }.path(home).display().to_string();
        MemorySession { date, project, memories: count.into(), path }
    };
    Ok(days.into_iter().map(session).collect())
}

pub fn rewrite_all(db: &Db, home: &Home, sessions: &[MemorySession]) -> Result<()> {
    sessions.iter().try_for_each(|it| Page { project: &it.project, date: &it.date }.rewrite(db, home))
}

fn section(it: &Memory) -> String {
    let fields = [
        ("What", it.what.clone()),
        ("Why", it.why.clone()),
        ("Impact", it.impact.clone()),
        ("Tags", it.tags.join(", ")),
        ("Code", it.resources.join(", ")),
        ("Files", it.related_files.join(", ")),
        ("Source", it.source.clone()),
        ("Details", it.details.clone()),
    ];
    let filled = fields.into_iter().filter(|(_, text)| !text.is_empty());
    // Indented, a line of the text cannot pass for the heading of another memory.
    let lines: String =
        filled.map(|(name, text)| format!("- **{name}:** {}\n", text.replace('\n', "\n  "))).collect();
    format!("\n## {}\n\n{}, {}, `{}`\n\n{lines}", it.title, it.category, it.created_at, it.id)
}
