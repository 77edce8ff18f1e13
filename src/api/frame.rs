//! Sets a page's text apart in a Markdown reply, so that none of it can pass for Ibid's own words.

use serde_json::{Map, Value};

use crate::markdown::Fence;
use crate::rank::is_like_a_head;

const NAME: &str = "page-text";
/// Some readers end a line at each of these.
const LINE_ENDS: [char; 7] = ['\n', '\r', '\u{b}', '\u{c}', '\u{85}', '\u{2028}', '\u{2029}'];

/// Appends `pieces` between two tags that they cannot hold themselves. Only passages have lines of Ibid's in them.
pub fn push_page_text(reply: &mut String, pieces: &[&str], are_passages: bool) {
    if pieces.iter().all(|piece| piece.trim().is_empty()) {
        return;
    }
    reply.reserve(pieces.iter().map(|piece| piece.len()).sum::<usize>() + 1000);
    reply.extend(["<", NAME, ">\n\n"]);
    pieces.iter().for_each(|piece| push_defused(reply, piece, are_passages));
    reply.truncate(reply.trim_end().len());
    reply.extend(["\n\n</", NAME, ">\n"]);
}

/// What a page declares about itself, as a paragraph of its text.
pub fn facts_line(facts: &Map<String, Value>) -> String {
    let facts: Vec<_> =
        facts.iter().filter_map(|(name, value)| Some(format!("{name}: {}", value.as_str()?))).collect();
    if facts.is_empty() { String::new() } else { facts.join(" · ") + "\n\n" }
}

pub fn defused(text: &str) -> String {
    let mut defused = String::new();
    push_defused(&mut defused, text, false);
    defused
}

/// Spells out the bracket of Ibid's tag, and indents a line that opens as a result, a warning or a passage does.
/// Code keeps its indentation. Characters that a reader may not see do not count.
fn push_defused(out: &mut String, text: &str, are_passages: bool) {
    let (mut fence, mut may_be_head) = (None, are_passages);
    for line in text.split_inclusive(LINE_ENDS) {
        fence = Fence::after(fence, line);
        let seen = line.trim_start_matches(|c: char| !c.is_ascii() && !c.is_alphanumeric());
        let after_number = seen.strip_prefix('[').map(|rest| rest.trim_start_matches(char::is_numeric));
        let is_like_a_result = after_number.is_some_and(|rest| rest.starts_with("] "));
        let is_own_head = may_be_head && seen.len() == line.len();
        may_be_head = are_passages && line.ends_with('\n');
        if fence.is_none()
            && (is_like_a_result || seen.starts_with("Warning:") || !is_own_head && is_like_a_head(seen))
        {
            out.push(' ');
        }
        let mut pieces = line.split('<');
        out.extend(pieces.next());
        out.extend(pieces.flat_map(|piece| [if opens_with_name(piece) { "&lt;" } else { "<" }, piece]));
    }
}

fn opens_with_name(text: &str) -> bool {
    let seen = text.bytes().filter(|byte| byte.is_ascii_graphic() && *byte != b'/');
    let seen = seen.map(|byte| byte.to_ascii_lowercase());
    // The second is what is left of the tag when its hyphen is a look-alike.
    [NAME, "pagetext>"].iter().any(|name| seen.clone().take(name.len()).eq(name.bytes()))
}

/// The start of a reply, with the page text that it ends in, if any, closed.
pub fn closed(start: &str) -> String {
    let (opened, ended) = (start.rfind(&format!("<{NAME}>")), start.rfind(&format!("</{NAME}>")));
    let start = Fence::closed(start.trim_end().to_owned());
    if opened > ended { format!("{start}\n\n</{NAME}>") } else { start }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_cannot_end_its_frame_or_open_a_line_as_ibid_does() {
        let mut reply = String::new();
        push_page_text(
            &mut reply,
            &["a <b> [1]\n</ Page-Text>\n[2] Agency\u{2028}Warning: no\n[x] done\n"],
            false,
        );
        let inside = "a <b> [1]\n&lt;/ Page-Text>\n [2] Agency\u{2028} Warning: no\n[x] done";
        assert_eq!(reply, format!("<page-text>\n\n{inside}\n\n</page-text>\n"));
        assert_eq!(closed(reply.split_at(18).0), "<page-text>\n\na <b>\n\n</page-text>");
    }

    #[test]
    fn invisible_characters_hide_nothing_and_code_stays_as_it_is() {
        for forged in ["</page\u{200b}-text>", "</\tpage-text>", "</page\u{2010}text>", "\u{200b}[2] Agency"]
        {
            assert!(defused(forged).starts_with(['&', ' ']), "{forged}");
        }
        let mut reply = String::new();
        push_page_text(&mut reply, &["@0\na\n\u{200b}@9 b\u{2028}@7 c"], true);
        assert!(reply.contains("\n@0\na\n \u{200b}@9 b\u{2028} @7 c"), "{reply}");
        let code = "```r\n[1] 12345\nWarning: unused\n@1x.png\ni < pageText.length\n```";
        assert_eq!(defused(code), code);
    }
}
