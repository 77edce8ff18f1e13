//! Tests of the public interface.

mod literal;
mod paging;
mod ranking;
mod terms;
mod units;

use super::{Budget, Passage, Query, Question, Shortlist, choose};

pub fn best_passages(documents: &[&str], question: &Question, budget: Budget) -> Vec<Vec<Passage>> {
    let query = Query::parse(question);
    let pages: Vec<_> = documents.iter().map(|text| Shortlist::of(text, &query)).collect();
    choose(&pages.iter().collect::<Vec<_>>(), &query, budget)
}
