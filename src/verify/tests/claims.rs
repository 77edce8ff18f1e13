//! Honest and wrong claims in three languages, each beside its source.

use super::evidence;
use crate::base::Language;
use crate::verify::check_citations;

#[test]
fn honest_claims_pass_and_wrong_ones_are_marked() {
    let (mut source, mut misjudged) = ("", Vec::new());
    for line in include_str!("claims.txt").lines() {
        let Some((sign @ ("+" | "-"), claim)) = line.split_once(' ') else {
            source = line;
            continue;
        };
        let (claim, question) = claim.split_once(" ? ").unwrap_or((claim, ""));
        let checked =
            check_citations(&format!("{claim} [1]."), &evidence(&[source], question), Language::English);
        misjudged.extend(((checked.tally.marked == 0) != (sign == "+")).then_some(line));
    }
    assert!(misjudged.is_empty(), "{misjudged:#?}");
}

#[test]
fn a_result_may_be_given_before_its_sum() {
    let evidence = evidence(&["The default is 128 megabytes.", "A block has 8192 bytes."], "");
    let marks = |text: &str| check_citations(text, &evidence, Language::English).tally.marked;
    assert_eq!(marks("It holds 16,384 blocks [1][2].\n\n- `128 MB / 8 kB = 16,384` [1][2]"), 0);
    assert_eq!(marks("It holds 16,384 blocks [1][2]."), 1);
    assert_eq!(marks("It holds 26,384 blocks [1][2].\n\n- 128 MB / 8 kB = 26,384 [1][2]"), 2);
    assert_eq!(marks("That is (128 × 1024) / 8 = 16,384 blocks [1][2]."), 0);
}
