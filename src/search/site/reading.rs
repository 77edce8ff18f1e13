//! What a search of a site has read, and the passages that it gives of that.

use serde::Serialize;
use url::Url;

use crate::rank::{Budget, Passage, Question, render};
use crate::search::findings::{Finding, Unread};
use crate::search::kept::{KeptPage, Ranking};

pub struct SiteReading {
    pub(super) question: Question,
    pub(super) pages: Vec<(Url, KeptPage)>,
    pub(super) unread: Vec<Unread>,
    pub(super) warnings: Vec<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SiteFindings {
    pub query: String,
    /// The pages that have passages, best first.
    pub results: Vec<Finding>,
    pub unread: Vec<Unread>,
    pub pages_read: usize,
    pub warnings: Vec<String>,
}

impl SiteReading {
    /// Scans the pages once, and gives the findings for any budget.
    pub fn findings(&self) -> impl Fn(Budget) -> SiteFindings {
        let readings: Vec<_> = self.pages.iter().map(|(_, page)| Some(page)).collect();
        let ranking = Ranking::new(&readings, &self.question);
        let gaps = ranking.coverage().warnings("the pages that were read");
        move |budget| {
            let best = |passages: &[Passage]| passages.iter().map(|it| it.score).fold(0.0, f32::max);
            let mut used: Vec<_> = self.pages.iter().zip(ranking.passages(budget)).collect();
            used.retain(|(_, passages)| !passages.is_empty());
            used.sort_by(|a, b| best(&b.1).total_cmp(&best(&a.1)));
            let notices = used.iter().flat_map(|((_, page), _)| &page.warnings);
            let mut warnings: Vec<_> = notices.chain(&gaps).chain(&self.warnings).cloned().collect();
            warnings.dedup();
            let result = |((url, page), passages): &(&(Url, KeptPage), Vec<Passage>)| Finding {
                title: page.title.clone(),
                url: url.clone(),
                content: render(passages),
                published: page.published.clone(),
                facts: page.facts.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect(),
            };
            SiteFindings {
                query: self.question.query.clone(),
                results: used.iter().map(result).collect(),
                unread: self.unread.clone(),
                pages_read: self.pages.len(),
                warnings,
            }
        }
    }
}
