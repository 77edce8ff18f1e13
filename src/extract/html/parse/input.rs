//! The tokeniser's input, searched sixteen bytes at a time. `html5gum`'s own reader has no SIMD on wasm.

use std::convert::Infallible;

use html5gum::Reader;
use wide::u8x16;

pub struct Input<'a>(pub &'a [u8]);

// Inlined, so that each state's delimiters are constants.
impl Reader for Input<'_> {
    type Error = Infallible;

    #[inline(always)]
    fn read_byte(&mut self) -> Result<Option<u8>, Infallible> {
        Ok(self.0.split_off_first().copied())
    }

    #[inline(always)]
    fn try_read_string(&mut self, wanted: &[u8], case_sensitive: bool) -> Result<bool, Infallible> {
        let matches =
            |next: &[u8]| if case_sensitive { next == wanted } else { next.eq_ignore_ascii_case(wanted) };
        let rest = self.0.split_at_checked(wanted.len()).filter(|(next, _)| matches(next));
        Ok(rest.map(|(_, rest)| self.0 = rest).is_some())
    }

    /// Gives a delimiter by itself, or all that comes before the next.
    #[inline(always)]
    fn read_until<'b>(
        &'b mut self,
        delimiters: &[u8],
        _: &'b mut [u8; 4],
    ) -> Result<Option<&'b [u8]>, Infallible> {
        Ok(self.0.split_off(..length_before(delimiters, self.0).max(1)))
    }
}

#[inline(always)]
fn length_before(delimiters: &[u8], text: &[u8]) -> usize {
    let (chunks, tail) = text.as_chunks::<16>();
    for (index, chunk) in chunks.iter().enumerate() {
        let (chunk, mut found) = (u8x16::from_array(*chunk), u8x16::ZERO);
        for delimiter in delimiters {
            found |= chunk.simd_eq(u8x16::splat(*delimiter));
        }
        if let bits @ 1.. = found.to_bitmask() {
            return index * 16 + bits.trailing_zeros() as usize;
        }
    }
    // `contains` would be a call, which keeps the delimiters from being constants.
    let after = tail.iter().skip_while(|byte| delimiters.iter().all(|delimiter| delimiter != *byte));
    text.len() - after.count()
}

#[cfg(test)]
mod tests {
    use html5gum::Tokenizer;

    use super::*;

    #[test]
    fn tokens_are_those_of_the_stock_reader() {
        let pieces = "<|>|</|a|Div |x='|'|\"|=|&amp;|&|\r\n|\0|<!--|-->|<!DocType |длинное слово ";
        let pieces: Vec<_> = pieces.split('|').collect();
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..2000 {
            let html: String =
                (0..random.usize(0..40)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let ours: Vec<_> = Tokenizer::new(Input(html.as_bytes())).flatten().collect();
            assert_eq!(ours, Tokenizer::new(&html).flatten().collect::<Vec<_>>(), "{html:?}");
        }
    }
}
