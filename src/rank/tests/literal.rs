//! Quoted text, operators and flags.

use super::best_passages;
use crate::rank::{Budget, Coverage, Query, Question, Shortlist, render};

const PAGE: &str = "# Paths

Call [`os.fork()`](https://a.example/os#fork-now) **before** you open the `pool`, and don’t\nwait.

> A quoted line runs
> on to the next.

| Operator | Gives |
| --- | --- |
| `#>` | an object |
| `#>>` | plain text |
| `\\|\\|` | both |

Pass `--force` or -f, or better `--force-with-lease`. See _the_ ~~old~~ `argv[1]`.

It rose 5%[[1]](https://a.example/#n) last year, says `handlers[name](quokka)`.

大桥在 [2031](https://a.example) 年开放。
";

fn matches(query: &str) -> Option<usize> {
    let question = Question::from(query);
    let query = Query::parse(&question);
    Coverage::of(&[&Shortlist::of(PAGE, &query)], &question, &query).matches()
}

#[test]
fn a_quote_is_found_across_links_code_marks_cells_and_lines() {
    for quote in [
        "Call os.fork() before you open the pool, and don't wait",
        "Call [`os.fork()`](https://a.example/os#fork-now) **before**",
        "open the `pool`, and",
        "line runs on to the next",
        "#>> plain text",
        "See the old argv[1]",
        "Paths Call os.fork",
        "大桥在2031年开放",
        "5%[1] last year",
        "quokka",
        "||",
        "#>>",
        "--force-with-lease",
    ] {
        assert_eq!(matches(&format!("\"{quote}\"")), Some(1), "{quote}");
    }
    assert_eq!(matches("«before you open»"), Some(1));
    assert_eq!(matches("\"--force\""), Some(2));
}

#[test]
fn what_a_reader_does_not_see_is_no_match() {
    for quote in ["#fork-now", "a.example", "open a pool", "#>>>", "osfork"] {
        assert_eq!(matches(&format!("\"{quote}\"")), Some(0), "{quote}");
    }
    assert_eq!(matches("pool"), None);
}

#[test]
fn an_operator_is_told_from_a_longer_one_even_unquoted() {
    for (query, row) in [("#>>", "plain text"), ("what does #> do?", "an object")] {
        let text = render(&best_passages(&[PAGE], &query.into(), Budget::chars(110))[0]);
        assert!(text.contains(row), "{text}");
    }
}
