//! The numbered sources of a text, and the check of one claim against those that it cites.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::ptr;

use super::claim::{Background, Claim, Problem, Quote, Verdict};
use super::figure::Figure;
use super::quotations::says;
use super::wording::{Wording, share};
use crate::base::Language;
use crate::rank::overlap;

/// A quote that brings a figure must be this close to the figure's clause, beside the closest one.
const NEARLY_AS_CLOSE: f32 = 0.65;
const MOST_QUOTES: usize = 6;
/// The share of a claim's words that must be in quotes which code, and no writer, has picked for it.
const PICKED_OVERLAP: f32 = 0.55;
/// The same where a figure agrees as well.
const PICKED_OVERLAP_WITH_FIGURE: f32 = 0.35;
/// How much of a claim's wording an uncited quote must share to be cited for it.
const REPAIR_OVERLAP: f32 = 0.7;

/// A source is one quote that a writer has pointed at, or many, among which code finds those that bear on a claim.
pub struct Evidence {
    sources: BTreeMap<usize, Vec<Quote>>,
    question: Wording,
    known: OnceCell<String>,
}

pub struct Finding<'a> {
    /// The quotes that the claim was checked against, by source. The one that decides is first.
    pub quotes: Vec<(usize, &'a Quote)>,
    pub problem: Option<Problem>,
}

impl Evidence {
    pub fn new(quotes: impl IntoIterator<Item = (usize, Quote)>, question: &str) -> Self {
        let mut sources = BTreeMap::<_, Vec<_>>::new();
        quotes.into_iter().for_each(|(number, quote)| sources.entry(number).or_default().push(quote));
        Self { sources, question: Wording::of(question), known: OnceCell::new() }
    }

    pub fn has(&self, number: usize) -> bool {
        self.sources.contains_key(&number)
    }

    pub(super) fn numbers(&self) -> Vec<usize> {
        self.sources.keys().copied().collect()
    }

    pub(super) fn known(&self) -> &str {
        let quotes = self.sources.values().flatten().map(Quote::searchable);
        self.known.get_or_init(|| quotes.chain([self.question.lower.clone()]).collect())
    }

    fn quotes(&self, cited: &[usize]) -> Vec<(usize, &Quote)> {
        let of = |number: &usize| {
            self.sources.get(number).into_iter().flatten().map(|quote| (*number, quote)).collect::<Vec<_>>()
        };
        cited.iter().flat_map(of).collect()
    }

    /// Checks `claim` against all the quotes of the `cited` sources.
    pub(super) fn check(&self, claim: &Claim, cited: &[usize], results: &[Figure]) -> Finding<'_> {
        self.against(claim, self.quotes(cited), results)
    }

    fn against<'a>(
        &self,
        claim: &Claim,
        mut quotes: Vec<(usize, &'a Quote)>,
        results: &[Figure],
    ) -> Finding<'a> {
        let is_pointed_at = !self.is_wide(&quotes.iter().map(|(number, _)| *number).collect::<Vec<_>>());
        let background = Background { question: &self.question, known: self.known(), results, is_pointed_at };
        let problem = claim.problem(&bare(&quotes), &background);
        if let Some(up_to_it) = problem.as_ref().and_then(|problem| quotes.get_mut(..=problem.quote?)) {
            up_to_it.rotate_right(1);
        }
        Finding { quotes, problem }
    }

    /// Whether any of the `cited` sources is more than a quote.
    fn is_wide(&self, cited: &[usize]) -> bool {
        cited.iter().filter_map(|number| self.sources.get(number)).any(|quotes| quotes.len() > 1)
    }

    /// The source that has what the `cited` ones lack, and clearly speaks of the same thing.
    pub(super) fn repair(&self, claim: &Claim, cited: &[usize], results: &[Figure]) -> Option<usize> {
        let terms = claim.wording.terms();
        let names: Vec<_> = claim.wording.names().collect();
        let is_close = |(number, quote): &(usize, &Quote)| {
            !cited.contains(number)
                && share(terms.iter().copied(), &quote.terms()) >= REPAIR_OVERLAP
                && names.iter().all(|name| overlap(name, &quote.searchable()) > 0.0)
        };
        let all = self.quotes(&self.numbers());
        let mut close = all.into_iter().filter(|it| terms.len() > 1 && is_close(it)).take(MOST_QUOTES);
        let own = self.quotes(cited);
        close
            .find(|other| {
                self.against(claim, [own.as_slice(), &[*other]].concat(), results).problem.is_none()
            })
            .map(|it| it.0)
    }

    /// Whether a note's finding says nothing that its quotes, which are all the sources, do not.
    pub fn bears_out(&self, finding: &str) -> bool {
        self.check(&Claim::of(finding), &self.numbers(), &[]).problem.is_none()
    }

    /// Whether the figures, code and quotations of a title or heading are in some source.
    pub fn bears_out_title(&self, title: &str) -> bool {
        self.check(&Claim::title(title), &self.numbers(), &[])
            .problem
            .is_none_or(|problem| !problem.is_certain)
    }

    /// The quotes of a finding, and then the next likeliest of each source in turn, up to `count`.
    pub fn with_runners_up<'a>(&'a self, finding: &Finding<'a>, count: usize) -> Vec<(usize, &'a Quote)> {
        let nth =
            |rank| self.sources.iter().filter_map(move |(number, quotes)| Some((*number, quotes.get(rank)?)));
        let others = (0..count)
            .flat_map(nth)
            .filter(|(_, quote): &(usize, &Quote)| !finding.quotes.iter().any(|it| ptr::eq(it.1, *quote)));
        finding.quotes.iter().copied().chain(others).take(count.max(finding.quotes.len())).collect()
    }

    /// Checks a claim against whole pages, of which the sources hold the likeliest sentences.
    pub(super) fn find(&self, claim: &Claim, results: &[Figure]) -> Finding<'_> {
        let Finding { quotes, problem } =
            self.against(claim, closest(claim, &self.quotes(&self.numbers())), results);
        let bare = bare(&quotes);
        let has_figure =
            claim.figures().any(|figure| !figure.is_casual && bare.iter().any(|it| it.has_figure(figure)));
        let is_contradicted =
            problem.as_ref().is_some_and(|problem| problem.verdict == Verdict::Contradicted);
        let found = wording_share(claim, &bare);
        let is_same_language =
            bare.first().is_some_and(|quote| quote.wording().language == claim.wording.language);
        let is_related = match is_same_language {
            true if claim.wording.terms().is_empty() => has_figure,
            true if has_figure || is_contradicted => found >= PICKED_OVERLAP_WITH_FIGURE,
            true => found >= PICKED_OVERLAP,
            false => has_figure || is_contradicted && found > 0.0,
        };
        let reason = match is_same_language || bare.is_empty() {
            true => "No sentence of the source states it.",
            false => "The source is in another language, in which code can compare only figures and names.",
        };
        let problem = match problem {
            Some(problem) if !is_related && is_contradicted => {
                Some(Problem { is_certain: problem.is_certain, ..Problem::doubt(reason) })
            }
            None if !is_related => Some(Problem::doubt(reason)),
            other => other,
        };
        // A judge may see that a sentence which code passed over is the right one.
        let is_given =
            |figure: &Figure| self.sources.values().flatten().any(|quote| quote.has_figure(figure));
        let is_passed_over = claim.figures().all(is_given)
            && !claim.figures().all(|figure| bare.iter().any(|it| it.has_figure(figure)));
        Finding {
            quotes,
            problem: problem.map(|it| Problem { is_certain: it.is_certain && !is_passed_over, ..it }),
        }
    }
}

pub(super) fn bare<'a>(quotes: &[(usize, &'a Quote)]) -> Vec<&'a Quote> {
    quotes.iter().map(|(_, quote)| *quote).collect()
}

/// The share of the claim's words that the quotes have. Single Chinese characters would agree by chance.
pub(super) fn wording_share(claim: &Claim, quotes: &[&Quote]) -> f32 {
    let by_terms = share(claim.wording.terms(), &quotes.iter().flat_map(|quote| quote.terms()).collect());
    let by_pairs =
        || overlap(&claim.wording.prose, &quotes.iter().map(|quote| quote.searchable()).collect::<String>());
    if claim.wording.language == Language::Chinese { by_terms.midpoint(by_pairs()) } else { by_terms }
}

/// The quote that is closest to the claim, the closest to each clause that it leaves out, and those that bring its
/// figures. A figure in a sentence about something else is not brought.
fn closest<'a>(claim: &Claim, all: &[(usize, &'a Quote)]) -> Vec<(usize, &'a Quote)> {
    let wording = &claim.wording;
    let terms: Vec<[HashSet<&str>; 2]> =
        all.iter().map(|(_, quote)| [quote.wording().terms(), quote.terms()]).collect();
    let whole = 0..wording.text.len();
    let closeness = |range: &Range<usize>, terms: &[HashSet<&str>; 2]| {
        terms.iter().map(|terms| share(wording.terms_in(range.clone()), terms)).sum::<f32>() / 2.0
    };
    let best = |range: &Range<usize>, admits: &dyn Fn(&Quote) -> bool| {
        let scored = all.iter().zip(&terms).filter(|((_, quote), _)| admits(quote)).map(|(it, terms)| {
            let figures =
                claim.figures().filter(|figure| !figure.is_casual && it.1.has_figure(figure)).count();
            let own = closeness(range, terms);
            (own + closeness(&whole, terms) / 2.0 + 0.1 * figures.min(3) as f32, own, *it)
        });
        scored.rev().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, own, it)| (own, it))
    };
    let mut chosen: Vec<_> = best(&whole, &|_| true).into_iter().map(|(_, it)| it).collect();
    for figure in claim.figures().filter(|figure| !figure.is_casual) {
        let clause = wording.clause_of(figure);
        let (Some((most, nearest)), bringer) =
            (best(&clause, &|_| true), best(&clause, &|quote| quote.has_figure(figure)))
        else {
            break;
        };
        if !chosen.iter().any(|(_, quote)| quote.has_figure(figure)) {
            let has_rival = nearest.1.wording().figures.iter().any(|other| other.is_like(figure));
            // Of two settings with a default each, the one that has all the words of the other and more is meant.
            let is_outdone = |quote: &Quote| {
                let (its, nearest) = (quote.terms(), nearest.1.terms());
                let count = |a: &HashSet<&str>, b: &HashSet<&str>| {
                    wording
                        .terms_in(clause.clone())
                        .filter(|term| a.contains(term) && !b.contains(term))
                        .count()
                };
                has_rival && count(&its, &nearest) == 0 && count(&nearest, &its) > 0
            };
            let is_close = |(own, (_, quote)): &(f32, (usize, &Quote))| {
                *own >= most * NEARLY_AS_CLOSE && !is_outdone(quote) || claim.is_foreign_to(&[quote])
            };
            chosen.push(bringer.filter(is_close).map_or(nearest, |(_, it)| it));
        }
    }
    for words in claim.quotations() {
        chosen.extend(best(&whole, &|quote| says(&quote.wording().lower, words)).map(|(_, it)| it));
    }
    for clause in &wording.clauses {
        let had = share(
            wording.terms_in(clause.range.clone()),
            &chosen.iter().flat_map(|(_, it)| it.terms()).collect(),
        );
        chosen.extend(
            best(&clause.range, &|_| true).filter(|(own, _)| *own > had && *own >= 0.5).map(|(_, it)| it),
        );
    }
    let mut distinct: Vec<(usize, &Quote)> = Vec::new();
    for it in chosen {
        distinct.extend((!distinct.iter().any(|other| ptr::eq(other.1, it.1))).then_some(it));
    }
    distinct.truncate(MOST_QUOTES);
    distinct
}
