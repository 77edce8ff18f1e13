//! Any bytes, cut anywhere, give a sound document or a reason, and large shapes lose no text.

use fastrand::Rng;

use super::pdf::{pdf, put};
use super::{assert_has, read, text};

const CONTENT_TYPES: [&str; 7] = [
    "text/html",
    "text/html; charset=utf-8",
    "",
    "text/csv",
    "application/xml",
    "text/markdown",
    "application/pdf",
];

const PIECES: &str = "<p>|</p>|<div class=post>|</div>|<table>|</table>|<tr>|<td rowspan=3>|<th colspan=9>|</td>|<ul>|\
    <ol start=4294967295>|<li>|</ul>|<pre>|</pre>|<code>|</code>|<a href=x id=y>|<a class=author href=/u/1>|</a>|<b>|\
    </b>|<h1>|</h2>|<br>|<svg>|<math>|</math>|<script>|</script>|<title>|<blockquote>|<span hidden>|</span>|<nav>|\
    <img alt='é'>|<img src=a.png>|<sub>|</sup>|<del>|</del>|<dl>|<dt>|<dd>|<ol reversed>|<div class=code>|<span class=line>|\
    <span class=ln>|</span>|<span class=footnote>|<mfrac>|<div role=table>|<div role=row>|<div role=cell>|</div>|\
    <iframe srcdoc='<pre>é</div>'></iframe>|1|/|<sup>|<!--|-->|<rss>|<item>|</item>|&amp;|&#0;|&nbsp;|<|\"|,|\n|\r| |\0|\u{a0}|\u{ad}|é|字|Ж|```|\
    2024-03-05|A sentence of some length, with a comma and a stop.";

#[track_caller]
fn assert_sound(content_type: &str, bytes: &[u8]) {
    let Ok(document) = read(content_type, bytes) else { return };
    let input = String::from_utf8_lossy(bytes);
    assert!(!document.text.trim().is_empty() && !document.text.contains('\r'), "{input:?}");
    assert!(document.anchors.iter().all(|&(_, offset)| document.text.is_char_boundary(offset)), "{input:?}");
    if content_type.ends_with("utf-8") && str::from_utf8(bytes).is_ok() && !input.contains("&#") {
        assert!(!document.text.contains(['\u{fffd}', '\u{1f}']), "{input:?}");
    }
}

#[test]
fn any_markup_cut_anywhere() {
    let (mut random, pieces) = (Rng::with_seed(1), PIECES.split('|').collect::<Vec<_>>());
    for _ in 0..1500 {
        let soup: String = (0..random.usize(..120)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        assert_sound("text/html; charset=utf-8", soup.as_bytes());
        assert_sound(random.choice(CONTENT_TYPES).unwrap(), &soup.as_bytes()[..random.usize(..=soup.len())]);
    }
}

#[test]
fn any_bytes() {
    let mut random = Rng::with_seed(2);
    for _ in 0..1000 {
        let lowest = random.choice([0, b' ']).unwrap();
        let bytes: Vec<u8> = (0..random.usize(..300)).map(|_| random.u8(lowest..)).collect();
        assert_sound(random.choice(CONTENT_TYPES).unwrap(), &bytes);
    }
}

#[test]
fn any_pdf_layout_cut_anywhere() {
    let mut random = Rng::with_seed(3);
    for _ in 0..40 {
        let mut phrase = |_| {
            let (x, y, size) = (random.usize(..600), random.usize(..200), random.usize(..30));
            put(x, y, size, &"word ".repeat(random.usize(..9)))
        };
        let file = pdf(&[(0..60).map(&mut phrase).collect()], "");
        assert_sound("application/pdf", &file);
        assert_sound("application/pdf", &file[..random.usize(..file.len())]);
    }
}

#[test]
fn deep_nesting_keeps_its_text() {
    for tag in ["<div>", "<b>", "<ul><li>", "<table><tr><td>", "<blockquote>"] {
        assert_has(&text(&format!("{}Deep inside.", tag.repeat(20_000))), &["Deep inside."], &[]);
    }
}

#[test]
fn a_long_table_keeps_every_row() {
    let rows: String = (0..50_000).map(|row| format!("<tr><td>{row}<td>x")).collect();
    let markdown = text(&format!("<table><tr><th>Row<th>Value{rows}</table>"));
    assert_eq!(markdown.lines().count(), 50_002);
    assert!(markdown.ends_with("| 49999 | x |"));
}

#[test]
fn text_beyond_the_block_limit_is_kept() {
    let markdown = text(&format!("{}<p>Last", "<p>a".repeat(140_000)));
    assert_eq!(markdown.split_whitespace().count(), 140_001);
}
