//! The token estimate beside o200k's own counts.

use crate::base::tokens::estimate_tokens;

#[test]
fn prose_is_estimated_closely() {
    for (text, real) in [
        (
            "The old bridge was rebuilt after the flood, and the council says that it will open to cars in the spring.",
            23,
        ),
        (
            "Старый мост перестроили после наводнения, и городской совет обещает открыть его для машин весной.",
            24,
        ),
        ("洪水过后，这座老桥得到了重建，市议会表示它将在春天向汽车开放。", 25),
    ] {
        let estimate = estimate_tokens(text);
        assert!((real * 95..=real * 135).contains(&(estimate * 100)), "{estimate} for {text}");
    }
}

#[test]
fn dense_text_is_not_underestimated() {
    for (text, real) in [
        ("https://example.com/a/7f3c9e1b?q=x%20y&id=88213", 23),
        ("| 17 | 1,204.50 | 38% |\n| 18 | 977.25 | 4% |\n", 28),
        ("fn add(a: u32) -> u32 {\n    a.wrapping_add(1)\n}\n", 21),
        ("{\"id\":4812,\"tags\":[\"x\",\"yz\"],\"ok\":true}", 17),
        ("Zm9vYmFyQmF6UXV4MTIzNDU2Nzg5MA==", 22),
        ("🦩🪐🧬👍🏽🇰🇪", 16),
        ("饕餮魑魅魍魉龘𠀀𪚥", 20),
    ] {
        let estimate = estimate_tokens(text);
        assert!(estimate * 100 >= real * 95, "{estimate} for {text}");
    }
}
