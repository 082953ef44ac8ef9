//! Which files a repository has, and which have changed.
