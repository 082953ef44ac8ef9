//! Compilers' indexes, in SCIP.
