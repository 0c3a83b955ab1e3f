//! Gives libFuzzer's inputs to the property that `CREEL_FUZZ` names. `scripts/fuzz` runs it.

#![no_main]

use std::sync::LazyLock;

static PROPERTY: LazyLock<fn(&[u8])> = LazyLock::new(|| {
    let name = std::env::var("CREEL_FUZZ").unwrap_or_default();
    creel_engine::property(&name).expect("CREEL_FUZZ names no property")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| PROPERTY(input));
