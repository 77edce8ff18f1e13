//! A caller's terms, and what a reply says about a poor match.

use super::best_passages;
use crate::rank::{Budget, Coverage, Query, Question, Shortlist, render};

const PAGE: &str = "## Speed

A checkpoint makes an occasional commit slower. Set `wal_autocheckpoint` to zero to avoid that.

## Copies

A backup needs no lock, and other writers go on meanwhile.

## Licence

The library is in the public domain, and its authors ask for nothing.
";

fn question(query: &str, terms: &[&str]) -> Question {
    Question::new(query, &terms.iter().map(|term| (*term).to_owned()).collect::<Vec<_>>())
}

fn shown(query: &str, terms: &[&str], chars: usize) -> String {
    render(&best_passages(&[PAGE], &question(query, terms), Budget::chars(chars))[0])
}

fn warnings(query: &str, terms: &[&str]) -> String {
    let question = question(query, terms);
    let query = Query::parse(&question);
    Coverage::of(&[&Shortlist::of(PAGE, &query)], &question, &query).warnings("the page").join(" ")
}

#[test]
fn terms_find_an_answer_that_shares_no_word_or_language_with_the_query() {
    for query in ["why do some saves stall", "почему запись иногда тормозит", "为什么偶尔写入很慢"]
    {
        assert_eq!(shown(query, &[], 500), "");
        assert!(
            shown(query, &["checkpoint", "occasional commit", "fsync"], 500).contains("wal_autocheckpoint")
        );
    }
}

#[test]
fn wrong_terms_do_not_push_the_query_s_answer_out() {
    for terms in [&["zeppelin", "hangar"][..], &["public domain", "authors", "library", "licence"]] {
        assert!(shown("backup", terms, 190).contains("A backup needs no lock"), "{terms:?}");
    }
}

#[test]
fn a_good_match_has_no_warning() {
    assert_eq!(warnings("does a backup need a lock", &[]), "");
    assert_eq!(warnings("почему тормозит", &["checkpoint", "commit", "fsync"]), "");
}

#[test]
fn a_weak_match_or_another_language_asks_for_terms() {
    assert!(warnings("garden tools kept in the library shed", &[]).starts_with("The match is weak"));
    assert!(warnings("garden tools", &["rake"]).contains("Try other terms"));
    assert!(
        warnings("как сделать backup", &[]).contains(
            "another language than the query was searched, so the answer may have been missed. Pass terms: English"
        )
    );
}

#[test]
fn rare_words_and_quotes_that_the_page_lacks_are_named() {
    assert_eq!(
        warnings("does a backup really need a lock with Zstd", &[]),
        "Not found in the page: \"Zstd\"."
    );
    assert_eq!(warnings("backup \"needs a lock\"", &[]), "Not found in the page: \"needs a lock\".");
}
