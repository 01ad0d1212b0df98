//! Terraform's numbers, which are binary floats of 512 bits that print as the shortest decimal.
//!
//! Ours is a decimal, and stands for the float that is nearest to it. Where rounding leads to any other float, as in
//! `1 / 3`, the result is not known.

use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{One, Signed, ToPrimitive, Zero};

use super::outcome::{Outcome, Stop};

const PRECISION: i64 = 512;
/// On either side of the point. Such a decimal is the shortest one for its float.
const MOST_DIGITS: u32 = 70;
/// The same for a float of 64 bits, on both sides together.
const MOST_NARROW_DIGITS: usize = 18;
/// Rounding takes far longer than any other step.
const ROUNDING_STEPS: usize = 500;

#[derive(Clone)]
pub struct Number {
    decimal: Rc<BigRational>,
    /// The digits after the point.
    scale: u32,
    /// Terraform holds a count or an index in 64 bits, and so what it works out from two of them.
    is_narrow: bool,
}

impl Number {
    pub fn count(count: usize) -> Self {
        Self {
            decimal: Rc::new(BigInt::from(count).into()),
            scale: 0,
            is_narrow: true,
        }
    }

    pub fn parse(text: &str) -> Outcome<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        if matches!(unsigned, "inf" | "Inf") {
            return Err(Stop::Unknown);
        }
        let (mantissa, exponent) = unsigned
            .split_once(['e', 'E', 'p', 'P'])
            .unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if !is_digits(&digits) || !is_digits(exponent.strip_prefix(['-', '+']).unwrap_or(exponent))
        {
            return Err(Stop::Fails);
        }
        let exponent: i8 = exponent.parse().or(Err(Stop::Unknown))?;
        if unsigned.contains(['p', 'P']) || digits.len() > MOST_DIGITS as usize {
            return Err(Stop::Unknown);
        }
        let digits: BigInt = digits.parse().or(Err(Stop::Unknown))?;
        let decimal = match i32::from(exponent) - fraction.len() as i32 {
            0 => digits.into(),
            shift => BigRational::from(BigInt::from(10)).pow(shift) * digits,
        };
        let number = Self::new(decimal, false)?;
        if text.starts_with('-') {
            return number.negated();
        }
        Ok(number)
    }

    fn new(decimal: BigRational, is_narrow: bool) -> Outcome<Self> {
        let scale = (0..=MOST_DIGITS)
            .find(|&scale| {
                decimal.is_integer() || (power_of_ten(scale) % decimal.denom()).is_zero()
            })
            .ok_or(Stop::Unknown)?;
        // A digit takes more than three bits.
        if decimal.numer().bits() > 3 * u64::from(MOST_DIGITS) {
            return Err(Stop::Unknown);
        }
        let number = Self {
            decimal: Rc::new(decimal),
            scale,
            is_narrow,
        };
        if is_narrow && !(number.is_binary() && number.to_string().len() <= MOST_NARROW_DIGITS) {
            return Err(Stop::Unknown);
        }
        Ok(number)
    }

    /// Whether its float is exact.
    fn is_binary(&self) -> bool {
        self.decimal.denom().magnitude().count_ones() == 1
    }

    pub fn is_whole(&self) -> bool {
        self.scale == 0
    }

    /// The steps of the budget that arithmetic on the two takes.
    pub fn cost_with(&self, other: &Self) -> usize {
        if self.is_binary() && other.is_binary() {
            1
        } else {
            ROUNDING_STEPS
        }
    }

    pub fn to_i64(&self) -> Option<i64> {
        self.is_whole().then(|| self.decimal.numer().to_i64())?
    }

    /// Terraform has a `-0`, and we have not.
    pub fn negated(&self) -> Outcome<Self> {
        if self.decimal.is_zero() {
            return Err(Stop::Unknown);
        }
        Self::new(-&*self.decimal, self.is_narrow)
    }

    pub fn plus(&self, other: &Self) -> Outcome<Self> {
        self.combine(other, |left, right| left + right)
    }

    pub fn minus(&self, other: &Self) -> Outcome<Self> {
        self.combine(other, |left, right| left - right)
    }

    pub fn times(&self, other: &Self) -> Outcome<Self> {
        self.refuse_negative_zero(other)?;
        self.combine(other, |left, right| left * right)
    }

    pub fn divided_by(&self, other: &Self) -> Outcome<Self> {
        match (self.decimal.is_zero(), other.decimal.is_zero()) {
            (true, true) => return Err(Stop::Fails),
            // Infinity.
            (false, true) => return Err(Stop::Unknown),
            _ => self.refuse_negative_zero(other)?,
        }
        self.combine(other, |left, right| left / right)
    }

    pub fn modulo(&self, other: &Self) -> Outcome<Self> {
        if other.decimal.is_zero() {
            return Ok(self.clone());
        }
        if !self.is_binary() || !other.is_binary() {
            return Err(Stop::Unknown);
        }
        Self::new(&*self.decimal % &*other.decimal, self.is_narrow)
    }

    fn refuse_negative_zero(&self, other: &Self) -> Outcome<()> {
        let sides = [&self.decimal, &other.decimal];
        if sides.iter().any(|side| side.is_zero()) && sides.iter().any(|side| side.is_negative()) {
            return Err(Stop::Unknown);
        }
        Ok(())
    }

    fn combine(
        &self,
        other: &Self,
        operation: fn(&BigRational, &BigRational) -> BigRational,
    ) -> Outcome<Self> {
        let result = Self::new(
            operation(&self.decimal, &other.decimal),
            self.is_narrow && other.is_narrow,
        )?;
        if self.is_binary() && other.is_binary() {
            return Ok(result);
        }
        let of_floats = operation(
            &nearest_float(&self.decimal),
            &nearest_float(&other.decimal),
        );
        if nearest_float(&of_floats) != nearest_float(&result.decimal) {
            return Err(Stop::Unknown);
        }
        Ok(result)
    }

    pub fn compare(&self, other: &Self) -> Ordering {
        self.decimal.cmp(&other.decimal)
    }

    /// As Go's `%g` writes it: with an exponent, if that is below -4 or at least `limit`.
    pub fn general_form(&self, limit: i64) -> String {
        let digits = self.digits();
        let exponent = digits.len() as i64 - i64::from(self.scale) - 1;
        if (-4..limit).contains(&exponent) {
            return self.to_string();
        }
        let (first, rest) = digits.trim_end_matches('0').split_at(1);
        let point = if rest.is_empty() { "" } else { "." };
        format!("{}{first}{point}{rest}e{exponent:+03}", self.sign())
    }

    /// Without the sign and the point.
    pub fn digits(&self) -> String {
        if self.is_whole() {
            return self.decimal.numer().magnitude().to_string();
        }
        (self.decimal.numer().abs() * power_of_ten(self.scale) / self.decimal.denom()).to_string()
    }

    fn sign(&self) -> &'static str {
        if self.decimal.is_negative() { "-" } else { "" }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = self.scale as usize;
        let digits = format!("{:0>width$}", self.digits(), width = scale + 1);
        let (whole, fraction) = digits.split_at(digits.len() - scale);
        let point = if scale == 0 { "" } else { "." };
        write!(out, "{}{whole}{point}{fraction}", self.sign())
    }
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

/// A tie goes to the even mantissa.
fn nearest_float(exact: &BigRational) -> BigRational {
    let mut shift = PRECISION + exact.denom().bits() as i64 - exact.numer().bits() as i64;
    loop {
        let (up, down) = (shift.max(0), (-shift).max(0));
        let (numerator, denominator) = (exact.numer().abs() << up, exact.denom() << down);
        let mut mantissa = &numerator / &denominator;
        if mantissa.bits() as i64 > PRECISION {
            shift -= 1;
            continue;
        }
        let twice_the_rest = (numerator % &denominator) << 1;
        if twice_the_rest > denominator || (twice_the_rest == denominator && mantissa.bit(0)) {
            mantissa += 1;
        }
        return BigRational::new(
            (mantissa * exact.numer().signum()) << down,
            BigInt::one() << up,
        );
    }
}
