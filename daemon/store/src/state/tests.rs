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
fn a_file_of_a_later_redb_is_refused_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let store = StateStore::new(folder.path());
    put(&store, "a").unwrap();
    let mut later = fs::read(&store.path).unwrap();
    [64, 192].into_iter().for_each(|slot| later[slot] += 1);
    fs::write(&store.path, &later).unwrap();

    assert!(matches!(keys(&store), Err(StateError::Newer(_))));
    assert!(matches!(put(&store, "b"), Err(StateError::Newer(_))));
    assert!(fs::read(&store.path).unwrap() == later);
}

#[test]
fn a_first_commit_that_fails_leaves_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let store = StateStore::new(folder.path());
    store.write::<()>(|_| Err(io::Error::from(io::ErrorKind::StorageFull).into())).unwrap_err();
    assert!(!store.path.exists());

    fs::write(store.path.with_extension("new"), "what a kill left").unwrap();
    put(&store, "a").unwrap();
    assert_eq!((keys(&store).unwrap().as_str(), store.damaged_copies()), ("a", 0));
}

#[test]
fn a_damaged_file_is_read_whole_or_set_aside() {
    let folder = tempfile::tempdir().unwrap();
    let store = StateStore::new(folder.path());
    ["a", "b"].into_iter().for_each(|key| put(&store, key).unwrap());
    let whole = fs::read(&store.path).unwrap();
    let used: Vec<usize> = (0..whole.len()).filter(|&at| whole[at] != 0).collect();

    let mut random = fastrand::Rng::with_seed(1);
    let flipped = |at: usize, bits: u8| [&whole[..at], &[whole[at] ^ bits], &whole[at + 1..]].concat();
    let mut damages = vec![Vec::new(), flipped(64, 1), flipped(192, 1)];
    // This byte says which of the last two commits counts.
    damages.extend((1..8).map(|bits| flipped(9, bits)));
    for _ in 0..12 {
        damages.push(whole[..random.usize(..whole.len())].to_vec());
        damages.push(flipped(used[random.usize(..used.len())], random.u8(1..)));
        damages.push(flipped(random.usize(..320), random.u8(1..)));
    }
    let mut set_aside = 0;
    for (round, damaged) in damages.iter().enumerate() {
        fs::write(&store.path, damaged).unwrap();
        if keys(&store).unwrap() != "ab" {
            set_aside += 1;
            assert!(
                fs::remove_file(store.path.with_extension("untold")).is_ok(),
                "round {round} lost in silence"
            );
            assert!(fs::read(store.damaged_copy(set_aside)).unwrap() == *damaged, "round {round}");
        }
    }
    assert!(set_aside > 15);
}
