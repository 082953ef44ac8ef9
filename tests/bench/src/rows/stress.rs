//! Many clients read one function without pause, while its file is saved a hundred times a second.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::Result;

use crate::editable::Editable;
use crate::project::Project;
use crate::service::Service;
use crate::table::Figure;

const CLIENTS: usize = 32;
const BETWEEN_SAVES: Duration = Duration::from_millis(10);
/// Memory is taken after each stretch of this many saves.
const STRETCH: usize = 500;
const STRETCHES: usize = 4;

#[derive(Default)]
struct Tally {
    /// The last version whose save has finished.
    saved: AtomicUsize,
    is_over: AtomicBool,
    reads: AtomicUsize,
    errors: AtomicUsize,
    stale: AtomicUsize,
}

pub fn measure(project: &Project) -> Result<Vec<Figure>> {
    let (editable, mut service, tally) = (Editable::of(project)?, project.service()?, Tally::default());
    editable.save_and_read(project, &mut service, 0)?;
    let clients: Vec<_> = (0..CLIENTS).map(|_| Service::connect(&project.root)).collect::<Result<_>>()?;
    let began = Instant::now();
    let memory = thread::scope(|scope| {
        for client in clients {
            scope.spawn(|| read_on(client, editable.id, &tally));
        }
        let memory = save_on(project, &editable, &service, &tally);
        tally.is_over.store(true, SeqCst);
        memory
    })?;
    let pace = (STRETCH * STRETCHES) as f64 / began.elapsed().as_secs_f64();
    editable.restore(project)?;

    let [reads, errors, stale] = [tally.reads, tally.errors, tally.stale].map(AtomicUsize::into_inner);
    let sizes: Vec<_> = memory.iter().map(|it| format!("{it:.0}")).collect();
    Ok(vec![
        Figure {
            measure: format!("{CLIENTS} clients read while a file is saved 100 times a second"),
            target: "no error, none stale".to_owned(),
            value: format!("{errors} errors, {stale} stale of {reads}; {pace:.0} saves a second"),
            is_met: errors + stale == 0 && pace >= 95.0,
        },
        Figure {
            measure: format!("Memory meanwhile, every {STRETCH} saves"),
            target: "the last within 5% of the second".to_owned(),
            value: format!("{} MB", sizes.join(", ")),
            is_met: memory[STRETCHES - 1] <= memory[1] * 1.05,
        },
    ])
}

fn read_on(mut client: Service, id: &str, tally: &Tally) {
    while !tally.is_over.load(SeqCst) {
        let owed = tally.saved.load(SeqCst);
        tally.reads.fetch_add(1, SeqCst);
        match client.read(id) {
            Ok(answer) if Editable::version_in(&answer) >= Some(owed) => {}
            Ok(_) => _ = tally.stale.fetch_add(1, SeqCst),
            Err(error) if tally.errors.fetch_add(1, SeqCst) == 0 => eprintln!("  the first error: {error:#}"),
            Err(_) => {}
        }
    }
}

/// By renaming, since a file that is half written rightly lacks the function.
fn save_on(project: &Project, editable: &Editable, service: &Service, tally: &Tally) -> Result<Vec<f64>> {
    let (began, draft, mut memory) = (Instant::now(), project.root.with_file_name("draft"), Vec::new());
    for number in 1..=STRETCH * STRETCHES {
        thread::sleep((began + BETWEEN_SAVES * number as u32).saturating_duration_since(Instant::now()));
        fs::write(&draft, editable.version(number))?;
        fs::rename(&draft, project.root.join(&editable.file.path))?;
        tally.saved.store(number, SeqCst);
        if number % STRETCH == 0 {
            memory.push(service.resident_megabytes()?);
        }
    }
    Ok(memory)
}
