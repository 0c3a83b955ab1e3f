//! Lists the samples, and finds one by what a user typed.

use crate::{Error, Sample, catalog::CATALOGS, error::likely};

/// Every sample, by vendor. A vendor's stories come first.
pub fn all() -> impl Iterator<Item = Sample> {
    CATALOGS.iter().flat_map(|catalog| {
        let stories = catalog.stories.iter().map(|story| Sample::of_story(catalog, story));
        stories.chain(catalog.kinds.iter().map(|kind| Sample::of_kind(catalog, kind)))
    })
}

/// The samples of one vendor, whose name may be in any case.
pub fn of_vendor(vendor: &str) -> Result<Vec<Sample>, Error> {
    let samples: Vec<_> = all().filter(|it| it.vendor().eq_ignore_ascii_case(vendor)).collect();
    if samples.is_empty() {
        let vendors: Vec<_> = CATALOGS.iter().map(|catalog| catalog.vendor).collect();
        return Err(Error::new(
            format!("Creel has no samples of \"{vendor}\"."),
            format!("Use one of: {}.", vendors.join(", ")),
        ));
    }
    Ok(samples)
}

/// Finds `VENDOR:NAME`, or a `NAME` that only one vendor has.
pub fn find(text: &str) -> Result<Sample, Error> {
    let (candidates, name) = match text.split_once(':') {
        Some((vendor, name)) => (of_vendor(vendor)?, name),
        None => (all().collect(), text),
    };
    let named: Vec<_> =
        candidates.iter().filter(|it| it.name().eq_ignore_ascii_case(name)).collect();
    match named.as_slice() {
        [only] => Ok((*only).clone()),
        [] => {
            let guesses = likely(name, &candidates, |sample| sample.name());
            let guess = match guesses.is_empty() {
                true => String::new(),
                false => format!("Did you mean {}? ", full_names(&guesses).join(" or ")),
            };
            Err(Error::new(
                format!("There is no sample named \"{text}\"."),
                guess + "`creel samples list` shows them all.",
            ))
        }
        several => Err(Error::new(
            format!("Several vendors have a sample named \"{name}\"."),
            format!("Use one of: {}.", full_names(several).join(", ")),
        )),
    }
}

fn full_names(samples: &[&Sample]) -> Vec<String> {
    samples.iter().map(|sample| format!("{}:{}", sample.vendor(), sample.name())).collect()
}
