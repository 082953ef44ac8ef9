//! Facts from source text, and each language's rules.
