//! A caller's variables, as they travel in `Caller.environment`.

/// Those of this process.
pub fn encoded() -> Vec<u8> {
    let mut bytes = Vec::with_capacity(4096);
    for (name, value) in std::env::vars_os() {
        for part in [name.as_encoded_bytes(), b"=", value.as_encoded_bytes(), b"\0"] {
            bytes.extend_from_slice(part);
        }
    }
    bytes
}
