//! Caches the results of the latest body tests. A body never changes, so a live search reads each
//! body only once, however often it is repeated.

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, Mutex},
};

use rusqlite::{
    Connection, Result,
    functions::{Context, FunctionFlags},
};

use crate::support::lock;

const KEPT_TESTS: usize = 8;

/// Two bits an event, in words of 64 keys: whether it was tested, and whether it passed.
type Bits = Arc<Mutex<HashMap<i64, (u64, u64)>>>;

/// The latest first.
#[derive(Clone, Default)]
pub(crate) struct Answers(Arc<Mutex<VecDeque<(String, Bits)>>>);

impl Answers {
    /// Adds `recall(test, key)`, which is NULL at first, and `remember(test, key, answer)`.
    pub(super) fn register(&self, db: &Connection) -> Result<()> {
        let (flags, answers) = (FunctionFlags::SQLITE_UTF8, self.clone());
        db.create_scalar_function("recall", 2, flags, move |call| {
            answers.with_bits(call, |(tested, passed), bit| {
                (*tested & bit != 0).then_some(*passed & bit != 0)
            })
        })?;
        let answers = self.clone();
        db.create_scalar_function("remember", 3, flags, move |call| {
            let answer = call.get(2)?;
            answers.with_bits(call, |(tested, passed), bit| {
                *tested |= bit;
                *passed |= if answer { bit } else { 0 };
                answer
            })
        })
    }

    fn with_bits<T>(&self, call: &Context, act: impl Fn(&mut (u64, u64), u64) -> T) -> Result<T> {
        let bits = call.get_or_create_aux(0, |test| test.as_str().map(|test| self.of(test)))?;
        let key: i64 = call.get(1)?;
        Ok(act(lock(&bits).entry(key >> 6).or_default(), 1 << (key & 63)))
    }

    fn of(&self, test: &str) -> Bits {
        let mut tests = lock(&self.0);
        let known = tests.iter().position(|(text, _)| text == test).and_then(|at| tests.remove(at));
        let (test, bits) = known.unwrap_or_else(|| (test.into(), Bits::default()));
        tests.push_front((test, bits.clone()));
        tests.truncate(KEPT_TESTS);
        bits
    }
}
