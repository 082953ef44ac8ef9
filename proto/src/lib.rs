//! The aracne.v1 service, and how to find a repository's root and socket.
