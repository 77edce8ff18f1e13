//! Any file that is not text and that no other format reads. It is refused by name.

use encoding_rs::Encoding;
use infer::MatcherType;

use super::decode::charset_parameter;
use super::document::{Document, Unreadable};
use super::format::{Format, Grounds, Inspected};

pub struct Binary;

impl Format for Binary {
    fn claim(&self, file: &Inspected) -> Option<Grounds> {
        is_binary(file).then_some(Grounds::Signature)
    }

    fn read(&self, file: &Inspected) -> Result<Document, Unreadable> {
        Err(Unreadable::Binary(describe_binary(file.download.bytes)))
    }
}

/// Control bytes decide, as in the WHATWG sniffing standard: many signatures are also ordinary words.
fn is_binary(file: &Inspected) -> bool {
    let is_wide =
        charset_parameter(file.download.content_type).is_some_and(|it| it.name().starts_with("UTF-16"));
    if is_wide || Encoding::for_bom(file.download.bytes).is_some() {
        return false;
    }
    let Inspected { head, media_type, .. } = file;
    let controls = head.iter().filter(|byte| matches!(byte, 0..=8 | 0x0e..=0x1a | 0x1c..=0x1f)).count();
    let has_signature =
        || infer::get(file.download.bytes).is_some_and(|it| it.matcher_type() != MatcherType::Text);
    let says_media = ["image/", "audio/", "video/", "font/"].iter().any(|it| media_type.starts_with(it));
    (controls > 2 && controls > head.len() / 32) || ((controls > 0 || says_media) && has_signature())
}

pub fn describe_binary(bytes: &[u8]) -> String {
    let Some(kind) = infer::get(bytes) else { return "binary data".into() };
    let noun = match kind.matcher_type() {
        MatcherType::Image => "image",
        MatcherType::Video => "video",
        MatcherType::Audio => "audio file",
        MatcherType::Archive => "archive",
        MatcherType::Font => "font",
        MatcherType::Doc | MatcherType::Book => "document",
        _ => "file",
    };
    let name = kind.extension().to_ascii_uppercase();
    let opens_with_vowel_sound = name.starts_with(['A', 'E', 'I', 'O', 'X']) || name.starts_with("MP");
    format!("{} {name} {noun}", if opens_with_vowel_sound { "an" } else { "a" })
}
