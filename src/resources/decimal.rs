//! Decimal text to and from fixed-point integers, with no floating point in between.

use std::fmt;

use crate::Result;
use crate::error::{Quoted, ensure, error};

/// Reads a non-negative number such as `12`, `.5` or `1e3` as a count of 10^-`places`, rounding half up.
pub(crate) fn parse(text: &str, places: u32) -> Result<i64> {
    let shown = Quoted(text);
    let all_digits = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent_digits = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    ensure!(
        [whole, fraction, exponent_digits].into_iter().all(all_digits)
            && whole.len() + fraction.len() > 0
            && !exponent_digits.is_empty(),
        Invalid,
        "{shown} is not a number: write plain digits with a decimal point, and no unit or comma"
    );

    let digits = || whole.bytes().chain(fraction.bytes()).map(|digit| i64::from(digit - b'0'));
    let Some(zeros) = digits().position(|digit| digit != 0) else { return Ok(0) };
    ensure!(!text.starts_with('-'), Invalid, "{shown} is negative");

    // An exponent too long for 32 bits is out of range whatever it is.
    let exponent = exponent.parse().unwrap_or(if exponent.starts_with('-') { i32::MIN } else { i32::MAX });
    let kept = whole.len() as i64 - zeros as i64 + i64::from(exponent) + i64::from(places);
    let mut significant = digits().skip(zeros);
    let mut next = || significant.next().unwrap_or(0);
    let value = (0..kept)
        .try_fold(0_i64, |value, _| value.checked_mul(10)?.checked_add(next()))
        .and_then(|value| value.checked_add(i64::from(kept >= 0 && next() >= 5)))
        .ok_or_else(|| error!(Limit, "{shown} is too large: the limit is {}", Fixed(i64::MAX, places)))?;
    ensure!(value > 0, Invalid, "{shown} rounds to 0: the smallest step is {}", Fixed(1, places));
    Ok(value)
}

/// Shows a non-negative count of 10^-places without trailing zeros.
pub(crate) struct Fixed(pub i64, pub u32);

impl fmt::Display for Fixed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(value, mut places) = *self;
        let unit = 10_i64.pow(places);
        write!(f, "{}", value / unit)?;
        let mut fraction = value % unit;
        if fraction == 0 {
            return Ok(());
        }
        while fraction % 10 == 0 {
            (fraction, places) = (fraction / 10, places - 1);
        }
        write!(f, ".{fraction:00$}", places as usize)
    }
}
