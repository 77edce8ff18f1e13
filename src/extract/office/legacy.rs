//! Prepares RTF and DOC files, in which the library would read a tracked deletion as current text.

use memchr::memmem;

/// In a DOC, these switch on a property of a run of text: deleted, raised, and the author of a change.
const DELETED: [&[u8]; 2] = [b"\x00\x08\x01", b"\x00\x08\x81"];
const RAISED: &[u8] = b"\x48\x2a\x01";
const AUTHORS: [[u8; 2]; 2] = [*b"\x63\x48", *b"\x04\x48"];
/// Takes the place of the first byte of [`DELETED`].
const STRUCK: u8 = 0x37;
/// How far from the mark of a deletion its author stands.
const REACH: usize = 24;

/// Strikes out deleted text. The mark is short, so it counts only beside an author, whose number is small.
pub fn doc(original: &[u8]) -> Vec<u8> {
    let mut bytes = original.to_vec();
    for at in DELETED.iter().flat_map(|mark| memmem::find_iter(original, mark)) {
        let near =
            original.iter().skip(at.saturating_sub(REACH)).take(2 * REACH).copied().collect::<Vec<_>>();
        if near.array_windows().any(|&[a, b, _, high]| AUTHORS.contains(&[a, b]) && high == 0) {
            bytes.get_mut(at).into_iter().for_each(|byte| *byte = STRUCK);
        }
    }
    bytes
}

/// A DOC's text cannot be lengthened, so its raised figures go unmarked.
pub fn doc_notice(bytes: &[u8]) -> Option<String> {
    let notice =
        "In this old Word format, a raised figure such as an exponent may be joined to what it follows.";
    memmem::find(bytes, RAISED).map(|_| notice.into())
}

/// Strikes out deleted text, and marks raised figures.
pub fn rtf(original: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(original.len() + 1024);
    let (mut rest, mut is_raised) = (original, false);
    while let Some(&byte) = rest.first() {
        let word = rest.iter().skip(1).take_while(|it| byte == b'\\' && it.is_ascii_alphabetic()).count();
        let length = match word {
            0 => 1 + usize::from(byte == b'\\'),
            _ => {
                1 + word
                    + rest.iter().skip(1 + word).take_while(|it| matches!(it, b'0'..=b'9' | b'-')).count()
            }
        };
        let token = rest.split_off(..length.min(rest.len())).unwrap_or_default();
        if is_raised && (byte.is_ascii_digit() || byte == b'-') {
            bytes.push(b'^');
        }
        is_raised = token == b"\\super" || (is_raised && (word > 0 || byte.is_ascii_whitespace()));
        bytes.extend(match token {
            b"\\deleted" | b"\\deleted1" => b"\\strike".as_slice(),
            b"\\deleted0" => b"\\strike0",
            _ => token,
        });
    }
    bytes
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_deletion_with_an_author_is_struck() {
        assert_eq!(super::doc(b"\x00\x08\x01\x63\x48\x01\x00"), b"\x37\x08\x01\x63\x48\x01\x00");
        assert_eq!(super::doc(b"\x00\x08\x01\x00\x00\x09\x01"), b"\x00\x08\x01\x00\x00\x09\x01");
    }
}
