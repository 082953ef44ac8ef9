#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| aracne_fuzz::run(aracne_fuzz::hook_events, input));
