//! The arac command line.
