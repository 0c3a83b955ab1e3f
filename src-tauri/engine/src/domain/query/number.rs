//! Compares numbers by their digits. As floats, 9007199254740993 would equal its neighbour.

use std::cmp::Ordering;

/// `0.digits × 10^magnitude`, with no zero at either end of `digits`.
pub(super) struct Number {
    sign: i8,
    magnitude: i64,
    digits: String,
}

impl Number {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let (sign, text) = text.strip_prefix('-').map_or((1, text), |rest| (-1, rest));
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        if all.is_empty() || !all.bytes().all(|byte| byte.is_ascii_digit()) {
            return None;
        }
        let significant = all.trim_start_matches('0');
        let shift = significant.len() as i64 - fraction.len() as i64;
        let magnitude = exponent.parse::<i64>().ok()?.saturating_add(shift);
        Some(match significant.trim_end_matches('0') {
            "" => Self { sign: 0, magnitude: 0, digits: String::new() },
            digits => Self { sign, magnitude, digits: digits.into() },
        })
    }

    pub(super) fn compare(&self, other: &Self) -> Ordering {
        let size = (self.magnitude, &self.digits).cmp(&(other.magnitude, &other.digits));
        self.sign.cmp(&other.sign).then(if self.sign < 0 { size.reverse() } else { size })
    }
}
