//! What holds of Creel's own parsers for any input. `scripts/fuzz` searches for an input that
//! breaks one of these. The tests try its seeds, where what it has found is kept, and splices of them.

mod body;
mod paste;
mod query;
mod signature;

/// It panics where it does not hold.
type Property = fn(&[u8]);

const PROPERTIES: [(&str, Property); 4] = [
    ("body", body::check),
    ("paste", paste::check),
    ("query", query::check),
    ("signature", signature::check),
];

#[cfg(feature = "fuzzing")]
pub fn property(name: &str) -> Option<Property> {
    PROPERTIES.into_iter().find(|(known, _)| *known == name).map(|(_, property)| property)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    const SPLICES: usize = 150;

    #[test]
    fn each_holds_for_its_seeds_and_for_splices_of_them() {
        let mut random = StdRng::seed_from_u64(1);
        for (name, property) in super::PROPERTIES {
            let file = format!("{}/fuzz/seeds/{name}.txt", env!("CARGO_MANIFEST_DIR"));
            let seeds = std::fs::read_to_string(file).unwrap();
            let seeds: Vec<_> = seeds.lines().map(str::as_bytes).collect();
            let mut cut = || {
                let seed = seeds[random.random_range(..seeds.len())];
                seed.split_at(random.random_range(..=seed.len()))
            };
            let splices = (0..SPLICES).map(|_| [cut().0, cut().1].concat());
            for input in seeds.iter().map(|seed| seed.to_vec()).chain(splices) {
                let held = std::panic::catch_unwind(|| property(&input)).is_ok();
                assert!(held, "{name}: {}", input.escape_ascii());
            }
        }
    }
}
