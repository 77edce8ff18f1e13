//! When two findings agree or conflict, and which sources have authority.

use crate::verify::Agreement::{Conflict, Same};
use crate::verify::Authority::{OwnDocumentation, Primary};
use crate::verify::{Statement, authority};

#[test]
fn only_findings_on_one_matter_agree_or_conflict() {
    for (a, b, expected) in [
        ("Kestrel's sales rose 12% last year.", "Kestrel's sales fell 12% last year.", Some(Conflict)),
        ("Продажи Кестрел выросли на 12%.", "Продажи Кестрел упали на 12%.", Some(Conflict)),
        ("红隼公司的销售额增长了12%。", "红隼公司的销售额下降了12%。", Some(Conflict)),
        ("The Teravin dose is 50 mg.", "The Teravin dose is 50 mcg.", Some(Conflict)),
        ("The Alder tower is 300 m tall.", "The Alder tower stands 340 m tall.", Some(Conflict)),
        ("Teravin is approved for children.", "Teravin is not approved for children.", Some(Conflict)),
        ("The Alder tower is 300 m tall.", "The Alder tower is 0.3 km tall.", Some(Same)),
        ("Kestrel's sales rose 12% last year.", "Last year Kestrel's sales grew by 12 percent.", Some(Same)),
        (
            "The Alder tower in the old town is 300 m tall.",
            "The Birch tower in the old town is 200 m tall.",
            None,
        ),
        (
            "The Alder tower in the old town is 300 m tall.",
            "The Birch tower in the old town is 300 m tall.",
            None,
        ),
        (
            "The north tower of the old castle is 30 m tall.",
            "The south tower of the old castle is 20 m tall.",
            None,
        ),
        ("东方电视塔的高度为300米。", "南方电视塔的高度为200米。", None),
        ("The Alder tower is 300 m tall.", "The Alder tower's antenna is 24 m tall.", None),
        ("Kestrel's sales rose 12% in 2021.", "Kestrel's sales rose 5% in 2022.", None),
    ] {
        assert_eq!(Statement::new(a, "").compare(&Statement::new(b, "")), expected, "{a} / {b}");
    }
}

#[test]
fn authority_comes_from_the_address() {
    for (url, question, expected) in [
        ("https://sqlite.org/wal.html", "Why is SQLite locked?", Some(OwnDocumentation)),
        ("https://docs.python.org/3/library/", "python timeouts", Some(OwnDocumentation)),
        ("https://git-scm.com/docs/git-gc", "How does git prune?", Some(OwnDocumentation)),
        ("https://www.cdc.gov/flu", "Flu", Some(Primary)),
        ("https://www.ons.gov.uk/prices", "Prices", Some(Primary)),
        ("https://sqlite.org/forum/post/1", "Why is SQLite locked?", None),
        ("https://sqlite.org/wal.html", "How does PostgreSQL lock?", None),
        ("https://tides.org/", "Tides and how tides work", None),
        ("https://sqlite.blog.example/docs/", "Why is SQLite locked?", None),
        ("https://gov.example.com/", "Flu", None),
    ] {
        assert_eq!(authority(&url.parse().unwrap(), question), expected, "{url}");
    }
}
