//! What is kept on disk, in redb.
