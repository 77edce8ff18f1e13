//! Encrypts a cache row under a key made from what was asked for, so that only one who knows that can read it.
//!
//! Rows hold addresses, whose query strings are often secrets, in fields and in every link of their text.

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::{AeadInOut, ChaCha20Poly1305, KeyInit};

const NONCE_BYTES: usize = 12;
const TAG_BYTES: usize = 16;

pub type Secret = [u8; 32];

/// As text, which is all that KV reads in bulk.
pub fn seal(secret: &Secret, parts: &[&[u8]]) -> Option<String> {
    let mut nonce = [0; NONCE_BYTES];
    getrandom::fill(&mut nonce).ok()?;
    let mut row =
        Vec::with_capacity(parts.iter().map(|part| part.len()).sum::<usize>() + TAG_BYTES + NONCE_BYTES);
    parts.iter().for_each(|part| row.extend_from_slice(part));
    ChaCha20Poly1305::new(secret.into()).encrypt_in_place(&nonce.into(), &[], &mut row).ok()?;
    row.extend(nonce);
    Some(BASE64_STANDARD.encode(row))
}

/// `None` for a row that is damaged, or was sealed with another secret.
pub fn open(secret: &Secret, sealed: &str) -> Option<Vec<u8>> {
    let mut row = BASE64_STANDARD.decode(sealed).ok()?;
    let nonce = *row.last_chunk::<NONCE_BYTES>()?;
    row.truncate(row.len() - NONCE_BYTES);
    ChaCha20Poly1305::new(secret.into()).decrypt_in_place(&nonce.into(), &[], &mut row).ok()?;
    Some(row)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_opens_only_whole_and_with_its_secret() {
        let sealed = seal(&[1; 32], &[b"?token", b"=1234"]).unwrap();
        assert_eq!(open(&[1; 32], &sealed).unwrap(), b"?token=1234");
        assert_eq!(open(&[2; 32], &sealed), None);
        assert_eq!(open(&[1; 32], sealed.split_at(4).1), None);
        assert!(!String::from_utf8_lossy(&BASE64_STANDARD.decode(sealed).unwrap()).contains("token"));
    }
}
