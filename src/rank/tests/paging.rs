//! Budgets and prefixes.

use crate::rank::budget::{Budget, prefix};

#[test]
fn a_prefix_ends_at_the_best_nearby_boundary() {
    for (text, chars, expected) in [
        ("The first block is here.\n\nSecond. And more of it", 36, "The first block is here.\n\n"),
        ("One line of the list\nanother. Line here", 30, "One line of the list\n"),
        ("We all met Dr. Lee today. She was not late", 33, "We all met Dr. Lee today. "),
        ("alpha beta gamma delta", 19, "alpha beta gamma "),
        ("今天的天气非常好。我们去公园散步", 12, "今天的天气非常好。"),
        ("Read [the long guide](https://example.com/guide) now", 30, "Read "),
        ("A paragraph of some length.\n\n## Next\n\nMore text here", 41, "A paragraph of some length.\n\n"),
        ("👍🏽👍🏽👍🏽", 3, "👍🏽"),
        ("short", 5, "short"),
        ("short", 0, ""),
    ] {
        assert_eq!(prefix(text, Budget::chars(chars)), expected);
    }
}

#[test]
fn a_code_block_that_fits_the_next_page_moves_there() {
    let text = "Run this:\n\n```sh\nmake one\nmake two\nmake three\n```\n\nDone.";
    assert_eq!(prefix(text, Budget::chars(42)), "Run this:\n\n");
    assert_eq!(prefix(text, Budget::chars(28)), "Run this:\n\n```sh\nmake one\n");
}

#[test]
fn spending_saturates_and_leaves_a_missing_cap_missing() {
    assert_eq!(Budget::chars(5).less("привет"), Budget::chars(0));
    assert!(Budget::chars(6).holds("привет"));
    assert!(!Budget { chars: 100, tokens: 2 }.holds("one two three four"));
}
