//! Where two pieces of text that touch in the source stand apart on the screen.

use crate::extract::html::primitives::at;

/// What has stood since the last text, which may set the next apart from it though no space does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Seam {
    #[default]
    None,
    /// An inline element ended.
    Closed,
    /// A digit must not follow directly.
    Figure,
    /// A styled element began after another ended.
    Reopened,
    /// An element with a box of its own began or ended.
    Boxed,
    /// Neither a digit nor a letter must follow directly.
    Word,
    /// Only punctuation may follow directly.
    Apart,
}

impl Seam {
    /// `is_restyled` says that the two pieces differ in their class or their link.
    pub fn parts(self, before: &[u8], next: &[u8], is_restyled: bool, is_code: bool) -> bool {
        let (last, first) = (before.last().copied().unwrap_or_default(), at(next, 0));
        let are_figures =
            last.is_ascii_digit() && first.is_ascii_digit() && !is_code && !splits_year(before, next);
        match self {
            Self::None | Self::Closed => are_figures && is_restyled,
            Self::Figure => first.is_ascii_digit(),
            Self::Reopened => !is_code && ((are_figures && is_restyled) || opens_label(before, next)),
            Self::Boxed => !is_code && (are_figures || opens_label(before, next)),
            Self::Word => first.is_ascii_alphanumeric() || matches!(first, b'$' | b'(' | 0xc3..=0xd1),
            Self::Apart => {
                !b"([".contains(&last)
                    && !matches!(
                        next,
                        [b'.' | b',' | b';' | b':' | b'!' | b'?' | b')' | b']', ..]
                            | [0xe3, 0x80, ..]
                            | [0xef, 0xbc, ..]
                    )
            }
        }
    }
}

/// Whether two pieces meet as the words of two labels do, and as the parts of one word do not.
fn opens_label(before: &[u8], next: &[u8]) -> bool {
    let is_capital = matches!(next, [b'A'..=b'Z', ..] | [0xd0, 0x90..=0xaf, ..]);
    // A parenthesis alone in its element opens a function's parameters.
    let is_amount =
        matches!(next, [b'$', ..] | [b'(', _, ..] | [0xc2, 0xa3 | 0xa5, ..] | [0xef, 0xbf, 0xa5, ..]);
    let is_figure = next.first().is_some_and(u8::is_ascii_digit);
    match before {
        [.., b'A'..=b'Z', b'A'..=b'Z'] => is_capital,
        [.., b'a'..=b'z' | b')'] | [.., 0xd0, 0xb0..=0xbf] | [.., 0xd1, 0x80..=0x8f] => {
            is_capital || is_amount || is_figure
        }
        [.., b'0'..=b'9' | b'%' | b':'] => is_capital || is_amount,
        _ => false,
    }
}

/// Editors leave a year in two pieces when its end has been retyped.
fn splits_year(before: &[u8], next: &[u8]) -> bool {
    let head = before.iter().rev().take(5).take_while(|byte| byte.is_ascii_digit()).count();
    let tail = next.iter().take(5).take_while(|byte| byte.is_ascii_digit()).count();
    head + tail == 4 && matches!(before.get(before.len() - head..), Some([b'1', b'9', ..] | [b'2', b'0', ..]))
}

pub fn opens_with_currency(text: &[u8]) -> bool {
    let signs =
        ["$", "€", "£", "¥", "￥", "₽", "₹", "₴", "руб", "р.", "грн", "元", "zł", "Kč", "kr", "USD", "EUR"];
    signs.iter().any(|sign| text.starts_with(sign.as_bytes()))
}
