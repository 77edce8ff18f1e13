//! What offers ask, and whether they can be had.

use super::fields::{field, in_words, is_a, mentions};
use super::literal::Value;
use crate::base::counted;

const OFFER_LIMIT: usize = 500;
const CURRENCY_LIMIT: usize = 3;
/// In the type of a price that is shown only for comparison.
const NOT_ASKED: &str = "list strikethrough msrp srp regular";

#[derive(Clone, Debug)]
struct Amount {
    value: f64,
    shown: String,
    /// The currency, and what the amount is for, as in `USD per month`.
    unit: String,
    is_lower_bound: bool,
}

/// A thing's own offers, else those of its variants.
pub fn offers(thing: Value) -> Vec<Value> {
    let variants = thing.all("hasVariant").flat_map(|variant| variant.all("offers"));
    let is_offer = is_a(thing, "Offer") || thing.get("price").is_some();
    let outer = thing.all("offers").chain(variants).chain(is_offer.then_some(thing));
    outer.flat_map(|offer| [offer].into_iter().chain(offer.all("offers"))).take(OFFER_LIMIT).collect()
}

/// `20 USD`, `from 20 USD` or `20 to 35 USD (4 offers)`. A price of nothing is a placeholder far more often than a gift.
pub fn price(offers: &[Value]) -> Option<String> {
    let priced: Vec<_> = offers.iter().map(|&offer| asked(offer)).filter(|it| !it.is_empty()).collect();
    let range = range(&priced.concat())?;
    let is_several = priced.len() > 1 && range.contains(" to ");
    Some(if is_several { format!("{range} ({})", counted(priced.len(), "offer")) } else { range })
}

pub fn salary(job: Value) -> Option<String> {
    let pay = job.get("baseSalary")?;
    let currency = field(pay, "currency").or_else(|| field(job, "salaryCurrency"));
    let quantity = pay.get("value").filter(|it| it.children().next().is_some()).unwrap_or(pay);
    let period = field(quantity, "unitText").or_else(|| field(pay, "unitText"));
    let stated = amounts(quantity, ["value", "minValue", "maxValue"], currency.as_deref(), period.as_deref());
    range(&stated).or_else(|| range(&[amount(&pay.text(), currency.as_deref(), None)?]))
}

pub fn availability(offers: &[Value]) -> Option<String> {
    let state = |&offer| {
        let words = in_words(&field(offer, "availability")?);
        Some(match words.replace(' ', "").as_str() {
            "instock" => "in stock".into(),
            "outofstock" | "outstock" | "oos" => "out of stock".into(),
            _ => words,
        })
    };
    let states: Vec<String> = offers.iter().filter_map(state).collect();
    let best = states.iter().find(|state| *state == "in stock").or(states.first())?;
    Some(match states.iter().filter(|state| *state == best).count() {
        count if count == states.len() => best.clone(),
        count => format!("{best} ({count} of {} offers)", states.len()),
    })
}

fn asked(offer: Value) -> Vec<Amount> {
    let read = |record: Value| {
        let currency = field(record, "priceCurrency").or_else(|| field(offer, "priceCurrency"));
        let names = match record.get("lowPrice highPrice") {
            Some(_) => ["price", "lowPrice", "highPrice"],
            None => ["salePrice price", "minPrice", "maxPrice"],
        };
        amounts(record, names, currency.as_deref(), field(record, "unitText").as_deref())
    };
    let is_asked = |it: &Value| !field(*it, "priceType").is_some_and(|kind| mentions(&kind, NOT_ASKED));
    let records = [offer].into_iter().chain(offer.all("priceSpecification").filter(is_asked));
    records.map(read).find(|amounts| !amounts.is_empty()).unwrap_or_default()
}

fn amounts(record: Value, names: [&str; 3], currency: Option<&str>, per: Option<&str>) -> Vec<Amount> {
    match names.map(|name| amount(&field(record, name)?, currency, per)) {
        [_, Some(low), Some(high)] => vec![low, high],
        [None, Some(low), None] => vec![Amount { is_lower_bound: true, ..low }],
        [exact, ..] => exact.into_iter().collect(),
    }
}

/// Reads `1299.5`, `$1,299.50` and `1 299,50 ₽`.
fn amount(written: &str, currency: Option<&str>, per: Option<&str>) -> Option<Amount> {
    let (before, rest) = written.split_at(written.find(|it: char| it.is_ascii_digit())?);
    let is_figure = |it: char| it.is_ascii_digit() || ".,' ".contains(it);
    let (figure, after) = rest.split_at(rest.find(|it| !is_figure(it)).unwrap_or(rest.len()));
    // Two figures are an old price and a new one, or a whole and its cents, and nothing says which.
    if after.contains(|it: char| it.is_ascii_digit()) || before.ends_with(['-', '.']) && before.len() == 1 {
        return None;
    }
    let figure = figure.trim_end_matches(|it: char| !it.is_ascii_digit());
    let is_grouping = |whole: &str, last: &str| {
        last.len() == 3
            && whole != "0"
            && (figure.matches('.').count() != 1 || !after.is_empty() && !whole.contains(','))
    };
    let (whole, fraction) = figure
        .rsplit_once(['.', ','])
        .filter(|(whole, last)| !is_grouping(whole, last))
        .unwrap_or((figure, ""));
    let whole: String = whole.chars().filter(char::is_ascii_digit).collect();
    let value = format!("{whole}.{fraction}").parse().ok().filter(|value| *value > 0.0 && *value < 1e13)?;
    let decimals = match fraction.trim_end_matches('0').len() {
        _ if fraction.is_empty() => 0,
        digits @ 3.. if value < 1.0 || digits == 3 => digits.min(8),
        _ => 2,
    };
    let sign =
        [before, after].into_iter().map(str::trim).find(|sign| (1..=4).contains(&sign.chars().count()));
    let unit = currency.map(str::to_uppercase).or(sign.map(String::from)).into_iter();
    let unit: Vec<_> = unit.chain(per.map(|per| format!("per {}", per.to_lowercase()))).collect();
    Some(Amount { value, shown: format!("{value:.decimals$}"), unit: unit.join(" "), is_lower_bound: false })
}

fn range(amounts: &[Amount]) -> Option<String> {
    let mut units: Vec<&str> = Vec::new();
    for amount in amounts {
        if units.len() < CURRENCY_LIMIT && !units.contains(&amount.unit.as_str()) {
            units.push(&amount.unit);
        }
    }
    let in_unit = |unit: &&str| {
        let alike = amounts.iter().filter(|it| it.unit == *unit);
        let low = alike.clone().min_by(|a, b| a.value.total_cmp(&b.value))?;
        let high = alike.max_by(|a, b| a.value.total_cmp(&b.value))?;
        let figures = match low.value < high.value {
            true => format!("{} to {}", low.shown, high.shown),
            false if low.is_lower_bound => format!("from {}", low.shown),
            false => low.shown.clone(),
        };
        Some(format!("{figures} {unit}").trim_end().to_owned())
    };
    units.iter().filter_map(in_unit).reduce(|all, next| format!("{all}; {next}"))
}
