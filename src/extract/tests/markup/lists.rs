//! Steps keep their numbers, and definitions their terms.

use super::{assert_written, whole};
use crate::markdown::{Fence, visible};

#[test]
fn a_definition_is_a_frame_under_its_terms() {
    assert_written(&[
        (
            "<dl><dt>-q<dt>--quiet<dd><p>Says less.<pre>run -q</pre><dl><dt>twice<dd>Says nothing.</dl><dt>-v<dd>Says more.</dl><p>After",
            "-q\n--quiet\n: Says less.\n\n  ```\n  run -q\n  ```\n\n  twice\n  : Says nothing.\n\n-v\n: Says more.\n\nAfter",
        ),
        ("<dl><div><dt>Mass<dd>3 kg<dd>7 lb</div></dl>", "Mass\n: 3 kg\n\n: 7 lb"),
        ("<p>Hence<dl><dd>x = 1</dl>", "Hence\n\nx = 1"),
        ("<dl><dt>News<dd><h2>Floods</h2><p>Rain.</dl>", "News\n\n## Floods\n\nRain."),
        ("<dl class=post-author><dt>tern<dd>Posts: 4</dl>", "tern\n\nPosts: 4"),
        ("<p>: no definition", "\\: no definition"),
    ]);
    let long = whole(&format!("<dl><dt>class Pump<dd>{}</dl>", "<p>More.".repeat(40))).text;
    assert_eq!(long.matches("\n  More.").count(), 39);
}

#[test]
fn a_definition_mark_is_no_part_of_a_quote_or_a_fence() {
    assert_eq!(visible("-q\n: Says less: much less."), "-q Says less: much less.");
    assert_eq!(visible(": - First"), "First");
    assert_eq!(visible("\\: as written"), ": as written");
    let text = whole("<dl><dt>Use<dd><ul><li><pre># run</pre></ul></dl>").text;
    assert_eq!(text, "Use\n: - ```\n    # run\n    ```");
    assert!(Fence::opened_by(text.lines().nth(1).unwrap()).is_some());
    assert_eq!(Fence::closed(text.clone()), text);
}

#[test]
fn items_are_numbered_as_a_browser_does() {
    assert_written(&[
        ("<ol reversed><li>c<li>b<li>a</ol>", "3. c\n2. b\n1. a"),
        ("<ol reversed start=10><li>c<li value=4>b<li>a</ol>", "10. c\n4. b\n3. a"),
        ("<ol type=a start=26><li>Last<li>Next</ol>", "- z. Last\n- aa. Next"),
        (
            "<ol style='list-style-type: upper-roman' start=4><li><pre>x</pre></ol>",
            "- IV.\n  ```\n  x\n  ```",
        ),
        (
            "<ol><li><h3>Drain</h3><p>Open it.<li><h3>Step 2: Fill</h3></ol>",
            "### 1. Drain\n\nOpen it.\n\n### Step 2: Fill",
        ),
    ]);
    let long = whole(&format!("<ol><li>Stop<li>{}<li>Start</ol>", "<p>Wait.".repeat(30))).text;
    assert!(
        long.starts_with("1. Stop\n2. Wait.\n\n   Wait.") && long.ends_with("   Wait.\n3. Start"),
        "{long}"
    );
}
