//! Recomputes what a claim has calculated: a sum that it spells out, or a plain total, change or ratio.

use std::ops::Range;
use std::str::Chars;

use super::figure::{Figure, Reading};
use super::phrases::{Phrases, phrases};
use super::polarity::has_direction;
use super::units::Dimension;
use super::wording::Wording;
use crate::base::{char_at, count_words, run_start, slice};

const OPERATORS: [(char, Phrases); 4] = [
    ('+', phrases!("+|plus|плюс|加上|加")),
    ('-', phrases!("-|−|–|minus|минус|减去|减")),
    ('*', phrases!("*|×|x|·|times|multiplied by|умножить на|乘以")),
    ('/', phrases!("/|÷|divided by|разделить на|поделить на|除以")),
];
const EQUALS: Phrases = phrases!("=|≈|equals|is|gives|makes|равно|дает|等于|约等于");
const TOTAL: Phrases =
    phrases!("total*|in all|combined|together|altogether|всего|в сумме|итого|вместе|суммарн*|共|总|合计");
/// Numbers that convert units, and so need no source.
const CONSTANTS: [f64; 13] =
    [1.0, 2.0, 7.0, 8.0, 12.0, 24.0, 52.0, 60.0, 100.0, 365.0, 1000.0, 1024.0, 3600.0];
const MOST_OPERANDS: usize = 12;
/// What a number counts may stand between it and the operator: "40 pages × 8 kB".
const LONGEST_NOUN_WORDS: usize = 3;

/// A calculation such as "128 MB / 8 kB = 16,384", by the indices of its figures.
pub struct Sum {
    pub operands: Range<usize>,
    pub result: usize,
    /// What the operands come to, if the claim gives something else.
    pub correction: Option<f64>,
}

pub fn is_constant(figure: &Figure) -> bool {
    CONSTANTS.contains(&figure.value())
        && figure.dimension().is_none_or(|unit| matches!(unit, Dimension::Duration | Dimension::Percent))
}

/// The brackets and the one operator or equals sign between two figures, if that is all there is.
fn symbols(gap: &str) -> Option<String> {
    let bare = gap.trim_end_matches([' ', '(', '`']);
    let signs = OPERATORS.into_iter().chain([('=', EQUALS)]);
    let (sign, start) =
        signs.filter_map(|(sign, names)| Some((sign, names.ending(bare)?))).min_by_key(|it| it.1)?;
    let noun = slice(bare, ..start);
    // Without spaces, a dash makes a range or a name.
    let is_dash = sign == '-' && !gap.ends_with([' ', '(']) && !gap.contains(['−', '减']);
    let is_noun =
        count_words(noun) <= LONGEST_NOUN_WORDS && !noun.contains([',', ';', '.', '，', '。', '|', ':', '(']);
    let opened = "(".repeat(slice(gap, bare.len()..).matches('(').count());
    (is_noun && !is_dash).then(|| format!("{}{sign}{opened}", ")".repeat(noun.matches(')').count())))
}

pub fn sums(claim: &Wording) -> Vec<Sum> {
    let (mut sums, mut first, mut formula) = (Vec::new(), 0, String::new());
    let gap = |index: usize| {
        let (left, right) = (claim.figures.get(index)?, claim.figures.get(index + 1)?);
        // "≈" and "times" may have been read as parts of the figures.
        let is_times = slice(&claim.lower, left.range.clone()).ends_with("times");
        let end = right.range.start
            + if char_at(&claim.lower, right.range.start) == Some('≈') { '≈'.len_utf8() } else { 0 };
        let gap = slice(&claim.lower, left.range.end..end);
        symbols(gap).or_else(|| (is_times && gap == " ").then(|| "*".to_owned()))
    };
    for index in 0..claim.figures.len() {
        formula.push('n');
        let symbols = gap(index).filter(|_| index - first < MOST_OPERANDS);
        match symbols.as_deref().map(|symbols| symbols.split_once('=').ok_or(symbols)) {
            Some(Err(operator)) => {
                formula.push_str(operator);
                continue;
            }
            // In "a × b = c × d = e" only the last step ends in a result.
            Some(Ok((closed, _)))
                if index > first && gap(index + 1).is_none_or(|next| next.contains('=')) =>
            {
                let lead = claim.figures.get(first).map_or(0, |figure| figure.range.start);
                let opened = slice(&claim.lower, run_start(&claim.lower, lead, |c| c == '(')..lead);
                sums.extend(recomputed(claim, &format!("{opened}{formula}{closed}"), first..index + 1));
            }
            _ => {}
        }
        (first, formula) = (index + 1, String::new());
    }
    sums
}

fn recomputed(claim: &Wording, formula: &str, operands: Range<usize>) -> Option<Sum> {
    let (figures, result) = (claim.figures.get(operands.clone())?, claim.figures.get(operands.end)?);
    let value = |pick: fn(&[Reading]) -> Option<f64>| {
        let values: Option<Vec<_>> = figures.iter().map(|figure| pick(&figure.readings)).collect();
        evaluate(&mut formula.chars(), &mut values?.into_iter())
    };
    // A kilobyte is 1,000 or 1,024 bytes, and units may have been converted by a constant in the sum itself.
    let converted = [value(|all| Some(all.last()?.base())), value(|all| Some(all.first()?.base()))];
    let as_written = value(|all| Some(all.first()?.number.value))?;
    let mut units = figures.iter().chain([result]).filter_map(|figure| figure.readings.first()?.unit);
    let first_unit = units.next();
    let is_mixed =
        units.any(|unit| first_unit.is_some_and(|first| first.dimension == unit.dimension && first != unit));
    let bare = Figure {
        readings: result.readings.iter().map(|it| Reading { unit: None, ..*it }).collect(),
        ..result.clone()
    };
    let is_right = converted.iter().flatten().any(|value| result.gives(*value))
        || (!is_mixed || figures.iter().any(is_constant)) && bare.gives(as_written);
    let size = result.readings.last().and_then(|it| it.unit).map_or(1.0, |unit| unit.size);
    let expected =
        converted.into_iter().flatten().next().filter(|_| is_mixed).map_or(as_written, |value| value / size);
    Some(Sum { result: operands.end, operands, correction: (!is_right).then_some(expected) })
}

/// Works out a formula in which each `n` is the next of `values`, up to its closing bracket.
fn evaluate(formula: &mut Chars, values: &mut impl Iterator<Item = f64>) -> Option<f64> {
    let (mut total, mut product, mut operator) = (0.0, 0.0, '+');
    while let Some(symbol) = formula.next().filter(|symbol| *symbol != ')') {
        let value = match symbol {
            'n' => values.next()?,
            '(' => evaluate(formula, values)?,
            _ => {
                operator = symbol;
                continue;
            }
        };
        (total, product) = match operator {
            '*' => (total, product * value),
            '/' => (total, product / value),
            '-' => (total + product, -value),
            _ => (total + product, value),
        };
    }
    Some(total + product)
}

/// Whether `claimed` is the total of, the change between or the ratio of some `given` figures, as its clause says.
pub fn follows(claimed: &Figure, clause: &str, given: &[&Figure]) -> bool {
    let given: Vec<_> =
        given.iter().filter(|it| !it.is_identifying() && !it.is_casual).take(MOST_OPERANDS).collect();
    let base = |figure: &Figure| figure.readings.first().map_or(f64::NAN, |reading| reading.base());
    let (is_total, is_change) = (TOTAL.occurs_in(clause), has_direction(clause));
    let is_factor = claimed.dimension() == Some(Dimension::Factor);
    let alike = given.iter().filter(|figure| figure.dimension() == claimed.dimension());
    let by_percent =
        |it: &&Figure| it.dimension() == Some(Dimension::Percent) && claimed.gives(1.0 + base(it));
    let by_pair = |a: &Figure, b: &Figure| {
        let (from, to) = (base(a), base(b));
        let is_alike = a.dimension() == claimed.dimension();
        let is_rate = a.dimension() == Some(Dimension::Percent);
        match claimed.dimension() {
            Some(Dimension::Factor) => claimed.gives(to / from),
            Some(Dimension::Points) if is_rate => claimed.gives((to - from).abs()),
            Some(Dimension::Percent) if !is_rate => is_change && claimed.gives((to / from - 1.0).abs()),
            _ => {
                is_alike
                    && (is_total && claimed.gives(from + to)
                        || is_change && !is_rate && claimed.gives(to - from))
            }
        }
    };
    let mut pairs = given.iter().flat_map(|a| given.iter().map(move |b| (**a, **b)));
    !claimed.is_identifying()
        && (is_total && claimed.gives(alike.map(|figure| base(figure)).sum())
            || is_factor && given.iter().copied().any(by_percent)
            || pairs.any(|(a, b)| a.range != b.range && a.dimension() == b.dimension() && by_pair(a, b)))
}
