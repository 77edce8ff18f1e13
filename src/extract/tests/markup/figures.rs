//! Figures and frames leave their addresses, and ornaments nothing.

use super::super::{assert_has, page, text};
use super::whole;

const STORY: &str =
    "<p>The ferry leaves the north quay at dawn, and the crossing takes about two hours in fair weather.";

fn between_paragraphs(html: &str) -> String {
    let text = whole(&format!("<p>Before</p>{html}<p>After")).text;
    text.strip_prefix("Before")
        .unwrap()
        .strip_suffix("After")
        .unwrap()
        .trim()
        .replace("https://example.com", "")
}

#[test]
fn a_figure_leaves_its_description_and_address() {
    for (html, markdown) in [
        ("<img src=/a.png alt='The [old] quay'>", "![The [old] quay](/a.png)"),
        (
            "<p><img src=/a.png alt='A long description of the north quay'></p>",
            "![A long description of the north quay](/a.png)",
        ),
        (
            "<figure><img src=/a.png><figcaption>The quay</figcaption></figure>",
            "![The quay](/a.png)\n\nThe quay",
        ),
        (
            "<img src='data:image/gif;base64,R0' data-src=/a.png width=1><noscript><img src=/a.png></noscript>",
            "![](/a.png)",
        ),
        (
            "<img src=/blank.gif srcset='/w_300,q_8/a.png 300w,/w_900,q_8/a.png 900w, /big.png 3000w'>",
            "![](/w_900,q_8/a.png)",
        ),
        ("<picture><source srcset=/a.webp><img alt=Quay></picture>", "![Quay](/a.webp)"),
        ("<a href=/large.jpg><img src=/a.png></a>", "![](/a.png)"),
    ] {
        assert_eq!(between_paragraphs(html), markdown, "{html}");
    }
}

#[test]
fn ornaments_and_widgets_leave_nothing() {
    for html in [
        "<img src='data:image/png;base64,AAAA' alt=Quay>",
        "<img src=/t.gif width=1 height=1>",
        "<img src=/u/7.jpg class=user-avatar>",
        "<img src=/icons/sun.png>",
        "<img src=/a.png style='width: 24px'>",
        "<img src=/a.png hidden>",
        "<div class=ad><img src=/a.png></div>",
        "<a href=/other-story><img src=/a.png></a>",
        "<noscript><iframe src='//t.example/ns.html' height=0 width=0></iframe></noscript>",
        "<iframe src='//ads.example/show'></iframe>",
        "<iframe src='//x.example/1' width=300 height=250></iframe>",
        "<iframe src='//x.example/plugins/like.php'></iframe>",
        "<iframe src=about:blank></iframe>",
        "<iframe style='display:none' srcdoc='<p>secret'></iframe>",
    ] {
        assert_eq!(between_paragraphs(html), "", "{html}");
    }
}

#[test]
fn an_image_goes_with_the_text_around_it() {
    let story = STORY.repeat(3);
    let html = format!(
        "<nav><a href=/>Home</a><img src=/menu.png><a href=/a>About</a></nav><main>{story}<img src=/quay.png>{story}</main>"
    );
    assert_has(&text(&html), &["/quay.png"], &["/menu.png"]);
}

#[test]
fn a_gallery_is_counted_and_a_step_opens_with_its_words() {
    let gallery: String = (0..9).map(|it| format!("<img src=/{it}.png>")).collect();
    let html = format!("<nav><a href=/>Home</a></nav><main>{STORY}</p>{gallery}{STORY}</main>");
    assert_has(&text(&html), &["/3.png) (and 5 more images)"], &["/4.png"]);
    assert_has(&whole(&html).text, &["/8.png"], &["more images"]);
    assert_eq!(between_paragraphs("<ol><li><img src=/a.png><p>Knead.</ol>"), "1. Knead.\n\n   ![](/a.png)");
}

#[test]
fn a_frame_is_read_or_named() {
    let framed = whole(
        "<title>Report</title><p>Below.<iframe srcdoc='<title>Other</title><base href=//x.example><h2>Findings</h2><b>Silt'></iframe><p>See <a href=/m>more</a>",
    );
    assert_eq!(
        (&*framed.title, &*framed.text),
        ("Report", "Below.\n\n## Findings\n\nSilt\n\nSee [more](https://example.com/m)")
    );
    assert!(framed.notices.is_empty());

    let linked =
        page(&format!("{STORY}<iframe src=/times.html title=Timetable width=100%></iframe>")).unwrap();
    assert_has(&linked.text, &["[Embedded page: Timetable](https://example.com/times.html)"], &[]);
    assert_eq!(
        linked.notices,
        ["The page shows another page in a frame, which was not read: https://example.com/times.html"]
    );

    let film = page(&format!("{STORY}<iframe src='//player.example/7'></iframe>")).unwrap();
    assert!(film.text.ends_with("[Embedded media](https://player.example/7)") && film.notices.is_empty());

    let set = page("<frameset><frame src=toc.html><frame src=body.html></frameset>").unwrap();
    assert_has(&set.text, &["/guide/toc.html", "/guide/body.html"], &[]);
    assert_has(&set.notices.concat(), &["2 frames"], &[]);
}

#[test]
fn a_short_cloaked_post_is_read_and_a_hidden_aside_is_not() {
    let menu = "<li><a href=/n>Another part of the site</a>".repeat(30);
    let post = "<div class=post-content style='visibility:hidden'><p>渡轮明天停航一天，后天早上六点恢复正常，请提前安排。</div>";
    assert_has(
        &whole(&format!("<script></script><ul>{menu}</ul><h1>通知</h1>{post}")).text,
        &["渡轮明天停航"],
        &[],
    );
    assert_has(&whole(&format!("<script></script>{}{post}", STORY.repeat(4))).text, &[], &["渡轮"]);
}
