//! Bodies that would cost much, or would make something other than the text large.

use super::{page, read};
use crate::extract::document::Unreadable;
use crate::extract::format::TEXT_LIMIT;
use crate::markdown::OUTPUT_LIMIT;

#[test]
fn a_long_address_is_left_out_of_notices_and_errors() {
    let long = "ж".repeat(100_000);
    let thread = |next: &str| {
        let kind = r#"<script type="application/ld+json">{"@type": "DiscussionForumPosting"}</script>"#;
        page(&format!("{kind}<link rel=next href='{next}'><p>A first post.")).unwrap().notices.concat()
    };
    assert!(thread("/2").ends_with("It continues at https://example.com/2"));
    assert!(thread(&long).ends_with("It continues on another page."));
    assert_eq!(page(&format!("<meta http-equiv=refresh content='0;url=/{long}'>")), Err(Unreadable::Empty));
    assert_eq!(page(&format!("<title>{long}</title><p>Text")).unwrap().title.len(), 1000);
}

#[test]
fn text_that_doubles_when_decoded_is_cut_with_a_notice() {
    let document = read("text/plain; charset=windows-1251", vec![0xe6; TEXT_LIMIT]).unwrap();
    assert_eq!(document.text.len(), OUTPUT_LIMIT);
    assert_eq!(document.notices, ["The text is cut off after 16 MiB."]);
}

#[test]
fn markdown_keeps_the_links_that_it_has_no_time_to_resolve() {
    let document =
        read("text/markdown", format!("{}[z](z)", "[a](b) ]]]]]]]]]]]]]]]]]]\n".repeat(25_000))).unwrap();
    assert_eq!(document.text.matches("[a](https://example.com/guide/b)").count(), 20_000);
    assert_eq!(document.text.matches("[a](b)").count(), 5000);
    assert!(document.notices.concat().contains("left relative"));
}

#[test]
fn a_huge_record_or_field_keeps_its_text() {
    let csv = format!("a,b\n\"{}\",end", "line\n".repeat(100_000));
    assert_eq!(read("text/csv", &csv).unwrap().text, csv);
    let words = "word ".repeat(300_000);
    let feed = format!("<rss><channel><item><description>{words}</description></item></channel></rss>");
    assert_eq!(read("application/xml", feed).unwrap().text.matches("word").count(), 300_000);
}
