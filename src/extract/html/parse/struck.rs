//! Finds the text that is crossed out.

use std::iter::from_fn;

use super::seam::Seam;
use super::writer::{BlockWriter, Struck};
use crate::extract::html::look::Look;
use crate::extract::html::primitives::Extent;
use crate::extract::html::tag::Tag;

/// The most text in an old price with its label, and between it and the current one.
const PRICE_BYTES: usize = 64;

#[derive(Clone, Copy, Debug)]
pub struct Strike {
    /// Of its element.
    pub depth: u16,
    start: usize,
    /// Only a class name such as "old-price" suggests it, and shops use those for their only price too.
    is_guess: bool,
}

impl Strike {
    /// The strike that an element begins, given the one that is open.
    pub fn begin(
        open: Option<Self>,
        tag: Tag,
        look: Look,
        depth: u16,
        writer: &mut BlockWriter,
    ) -> Option<Self> {
        let is_guess = tag != Tag::Struck && !look.contains(Look::STRUCK);
        if (is_guess && !look.contains(Look::PRICE | Look::FORMER)) || open.is_some_and(|it| !it.is_guess) {
            return open;
        }
        // A label and a figure inside an old price belong to it, but a wrapper of both prices gives way.
        if is_guess
            && open.is_some_and(|it| {
                writer.since(it.start).len() <= 16 && figures(writer.since(it.start)).count() == 0
            })
        {
            return open;
        }
        writer.set_seam(Seam::Apart);
        Some(Self { depth, start: writer.text.len(), is_guess })
    }

    pub fn end(self, writer: &mut BlockWriter) {
        writer.set_seam(Seam::Apart);
        if self.start < writer.text.len() && writer.struck.len() < writer.limit {
            writer
                .struck
                .push(Struck { text: Extent::new(self.start, writer.text.len()), is_guess: self.is_guess });
        }
    }
}

/// Keeps a guess if it is one figure, and a somewhat lower one stands beside it.
pub fn confirmed(struck: &[Struck], text: &[u8]) -> Vec<Extent> {
    let is_old_price = |range: Extent| {
        let (start, end) = (range.start as usize, range.end as usize);
        let written = text.get(start..end).filter(|it| it.len() <= PRICE_BYTES)?;
        let mut own = figures(written);
        let old = own.next().filter(|&old| own.all(|other| other == old))?;
        let before = text.get(start.saturating_sub(PRICE_BYTES)..start)?;
        let after = text.get(end..text.len().min(end + PRICE_BYTES))?;
        // The next item's count of reviews is no price: it lacks the currency's sign.
        let sign = written.iter().rfind(|&&byte| byte == b'$' || !byte.is_ascii());
        let lines = [before, after].into_iter().flat_map(|text| text.split(|&byte| byte == b'\n'));
        let priced = lines.filter(|line| sign.is_none_or(|sign| line.contains(sign)));
        priced.flat_map(figures).find(|&price| price < old && price > old / 10)
    };
    struck.iter().filter(|it| !it.is_guess || is_old_price(it.text).is_some()).map(|it| it.text).collect()
}

/// The amounts in a text, in hundredths. Percentages are left out.
fn figures(text: &[u8]) -> impl Iterator<Item = u64> {
    let mut rest = text;
    from_fn(move || {
        loop {
            rest = rest.get(rest.iter().position(u8::is_ascii_digit)?..)?;
            let (mut value, mut scale) = (0_u64, 100);
            loop {
                match rest {
                    [digit @ b'0'..=b'9', tail @ ..] => {
                        value = value.saturating_mul(10).saturating_add((digit - b'0').into());
                        rest = tail;
                    }
                    [mark @ (b'.' | b',' | b' '), tail @ ..] if scale == 100 => {
                        match (tail.iter().take(4).take_while(|byte| byte.is_ascii_digit()).count(), mark) {
                            (3, _) => {}
                            (1, b'.' | b',') => scale = 10,
                            (2, b'.' | b',') => scale = 1,
                            _ => break,
                        }
                        rest = tail;
                    }
                    _ => break,
                }
            }
            if !rest.starts_with(b"%") {
                return Some(value.saturating_mul(scale));
            }
        }
    })
}
