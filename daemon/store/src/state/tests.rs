use super::*;

const WORDS: StateTable<String> = StateTable::new("words");

fn put(store: &StateStore, key: &str) -> Result<(), StateError> {
    store.write(|records| WORDS.put(records, key, &key.repeat(3000)))
}

fn keys(store: &StateStore) -> Result<String, StateError> {
    Ok(store.read(|records| WORDS.all(records))?.into_iter().map(|(key, _)| key).collect())
}

fn of_next_format(folder: &Path) -> StateStore {
    StateStore { migrations: &[|records| WORDS.put(records, "m", &String::new())], ..StateStore::new(folder) }
}

#[test]
fn nothing_is_made_until_a_write_and_commits_of_others_are_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let (ours, theirs) = (StateStore::new(folder.path()), StateStore::new(folder.path()));
    assert_eq!(keys(&ours).unwrap(), "");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);

    put(&ours, "a").unwrap();
    assert_eq!(ours.foreign_commits(), 0);
    put(&theirs, "b").unwrap();
    assert_eq!(ours.foreign_commits(), 1);
    assert_eq!(keys(&ours).unwrap(), "ab");
}

#[test]
fn an_older_format_is_migrated_and_a_newer_one_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let older = StateStore::new(folder.path());
    put(&older, "a").unwrap();
    assert_eq!(keys(&of_next_format(folder.path())).unwrap(), "am");

    let before = fs::read(&older.path).unwrap();
    assert!(matches!(keys(&older), Err(StateError::Newer(_))));
    assert!(matches!(put(&older, "b"), Err(StateError::Newer(_))));
    assert!(fs::read(&older.path).unwrap() == before);
}

#[test]
fn a_damaged_file_is_read_whole_or_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(STATE_FILE);
    put(&StateStore::new(folder.path()), "a").unwrap();
    let whole = fs::read(&path).unwrap();
    let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();

    let mut random = fastrand::Rng::with_seed(1);
    let mut set_aside = 0;
    for round in 0..30 {
        let mut damaged = whole.clone();
        match round % 2 {
            0 => damaged.truncate(random.usize(1..whole.len())),
            _ => damaged[used[random.usize(..used.len())]] ^= random.u8(1..),
        }
        fs::write(&path, &damaged).unwrap();
        let store = StateStore::new(folder.path());
        if keys(&store).unwrap() != "a" {
            set_aside += 1;
            let name = format!("state.damaged-{set_aside}.redb");
            assert!(store.take_notice().contains(&name));
            assert!(fs::read(folder.path().join(name)).unwrap() == damaged);
        }
    }
    assert!(set_aside > 10);
}
