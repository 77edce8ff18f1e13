//! Text that only a page's scripts hold.

use serde_json::{Value, json};

use super::{assert_has, page, text};
use crate::extract::document::{Unreadable, Wall};

const TITLE: &str = "The ferry returns";
const STORY: [&str; 4] = [
    "The island ferry sailed again on Monday, after a winter in the dry dock across the bay.",
    "Its hull has new plates from the bow to the engine room, and the old funnel has been kept.",
    "Fares stay as they were until June, when the council will look at the cost of the repairs.",
    "A late boat is promised for Fridays, if enough people use the first few crossings in spring.",
];

fn opening(script: &str) -> String {
    format!("<title>{TITLE} | Bay News</title><article><h1>{TITLE}</h1><p>{}</p></article>{script}", STORY[0])
}

fn shell(script: &str) -> String {
    format!("<title>{TITLE} | Bay News</title><div id=app></div><script src=app.js></script>{script}")
}

fn data(json: Value) -> String {
    format!("<script type=application/json>{}</script>", json.to_string().replace('<', "\\u003c"))
}

fn linked(json: Value) -> String {
    data(json).replace("application/json", "application/ld+json")
}

#[track_caller]
fn assert_story(script: &str) {
    assert_eq!(text(&opening(script)), format!("# {TITLE}\n\n{}", STORY.join("\n\n")), "{script}");
    assert_eq!(text(&shell(script)), STORY.join("\n\n"), "{script}");
}

#[test]
fn a_body_in_any_form() {
    let each = |block: fn(&str) -> Value| Value::from_iter(STORY.map(block));
    for body in [
        json!(STORY.map(|it| format!("<p>{it}</p>")).concat()),
        json!(STORY.map(|it| format!("&lt;p&gt;{it}&lt;/p&gt;")).concat()),
        json!(STORY.join("\n")),
        json!(STORY.join("\n\n").replace("hull", "**hull**")),
        json!(STORY),
        each(
            |it| json!({"is": "paragraph", "props": {"text": it}, "image": {"text": "Photo: the harbour office."}}),
        ),
        json!({"rendered": STORY.join("<br><br>")}),
        json!({"blocks": each(|it| json!({"type": "paragraph", "data": {"text": it}}))}),
        each(|it| json!({"_type": "block", "children": [{"text": it.get(..9)}, {"text": it.get(9..)}]})),
        json!(json!({"blocks": each(|it| json!({"type": "unstyled", "text": it}))}).to_string()),
    ] {
        assert_story(&data(json!({"props": {"post": {"title": TITLE, "content": body}}})));
    }
}

#[test]
fn a_body_in_any_framework() {
    let (body, plain) = (json!(STORY.join("\n")), STORY.join("\n"));
    let post = json!({"post": {"title": TITLE, "body": body}});
    let stream =
        format!("1:I[7,[]]\n2:T{:x},{plain}3:{}\n", plain.len(), json!({"title": TITLE, "body": "$2"}));
    let pushes =
        [stream.get(..99), stream.get(99..)].map(|it| format!("self.__next_f.push([1,{}])", json!(it)));
    for program in [
        format!(
            "window.__INITIAL_STATE__ = {{user: undefined, ok: !0, post: {{title: '{TITLE}', body: {body}}}}};"
        ),
        format!("window.__DATA__ = JSON.parse({});", json!(post.to_string())),
        format!(
            "window.__NUXT__=(function(a,b){{return {{data:[{{x:a,title:b,body:{body}}}]}}}}(void 0,\"{TITLE}\"));"
        ),
        format!(
            "window.__APOLLO_STATE__={}",
            json!({"Post:1": {"title": TITLE, "body": {"__ref": "Text:1"}}, "Text:1": {"value": body}})
        ),
        pushes.join("</script><script>"),
    ] {
        assert_story(&format!("<script>{program}</script>"));
    }
    assert_story(
        &data(json!([{"post": 1}, {"title": 2, "body": 3}, TITLE, body]))
            .replace("<script", "<script id=__NUXT_DATA__"),
    );
    assert_story(&data(post).replace('"', "&q;"));
    assert_story(&linked(json!({"@type": "NewsArticle", "headline": TITLE, "articleBody": body})));
}

#[test]
fn a_body_of_one_paragraph_goes_on_where_the_markup_stops() {
    let document =
        page(&opening(&linked(json!({"headline": TITLE, "articleBody": STORY.join(" ")})))).unwrap();
    assert!(
        document.text.ends_with(&format!("{}\n\n{}", STORY[0], STORY[1..].join(" "))),
        "{}",
        document.text
    );
    assert!(document.notices.concat().contains("script data"));
}

#[test]
fn a_body_under_another_title_or_name() {
    let body = STORY.join("\n");
    assert_story(&linked(json!({"@type": "NewsArticle", "headline": "Boats are back", "articleBody": body})));
    let retitled = data(json!({"post": {"title": "Boats are back", "content": body}}));
    assert_eq!(text(&opening(&retitled)), format!("# {TITLE}\n\n{}", STORY.join("\n\n")));
    let job =
        |text: &str| shell(&linked(json!({"@type": "JobPosting", "title": TITLE, "description": text})));
    assert_has(&text(&job(&body.repeat(2))), &STORY, &[]);
    assert_eq!(page(&job(&STORY[..2].join(" "))), Err(Unreadable::Wall(Wall::Script)));
}

#[test]
fn a_long_opening_is_completed_too() {
    let parts: Vec<_> = (1..=40).map(|it| format!("День {it}: паром снова вышел в рейс точно по расписанию, хотя над заливом с утра стоял густой туман.")).collect();
    let escaped: String = parts.join("\n").encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
    for body in [escaped.replace("\\u0020", " "), parts.join("\\n")] {
        let html =
            format!("<p>{}</p><script>var state = {{body: '{body}'}}</script>", parts[..20].join("<p>"));
        assert_eq!(text(&html), parts.join("\n\n"));
    }
}

#[test]
fn chinese_and_russian_with_escapes() {
    for story in [
        [
            "渡轮在船坞里过了一个冬天，星期一重新起航。",
            "船身从船头到机舱都换了新的钢板，旧烟囱保留了下来。",
            "票价在六月以前不变，届时议会将审查修理的费用。",
        ],
        [
            "Паром снова вышел в рейс в понедельник после зимы в сухом доке.",
            "Обшивку заменили от носа до машинного отделения, а старую трубу оставили на месте.",
            "Цены на билеты не изменятся до июня, когда совет оценит расходы на ремонт.",
        ],
    ] {
        let escaped =
            |text: &str| text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>();
        let html = format!(
            "<p>{}</p><script>var state = {{\"detail\": {{\"txt\": \"{}\"}}}}</script>",
            story[0],
            escaped(&story.join("\n"))
        );
        assert_eq!(text(&html), story.join("\n\n"));
    }
}

#[test]
fn other_text_is_never_added() {
    let other = "By using this site you agree to all of its terms, which may change at any time. ".repeat(9);
    let state = json!({
        "i18n": {"body": other}, "legal": {"title": "Terms of use", "content": other},
        "stories": [{"title": "A new pier", "body": other}, {"title": "Fog", "body": other}],
        "related": {"comments": [{"author": "ann", "date": "2026-01-02", "text": other}]},
        "page": {"title": TITLE, "content": "function go(){return {a:1}} var x_y={b:2}. ".repeat(20)},
    });
    assert_eq!(text(&opening(&data(state.clone()))), text(&opening("")));
    assert_eq!(page(&shell(&data(state))), Err(Unreadable::Wall(Wall::Script)));

    let whole =
        format!("<meta property=og:type content=article><h1>{TITLE}</h1><p>{}</p>", STORY.join("<p>"));
    let comments = json!([{"author": "ann", "date": "2026-01-02", "text": other}]);
    let state = json!({"post": {"title": TITLE, "body": STORY.join(" ") + " Sign up for more.", "comments": comments}});
    assert_eq!(page(&format!("{whole}{}", data(state))), page(&whole));
}

#[test]
fn replies_carry_their_author_and_date() {
    let state = json!({
        "User:1": {"login": "ann"},
        "issue": {"title": TITLE, "author": {"login": "bo"}, "createdAt": "2026-01-01", "body": STORY[0], "comments": [
            {"author": {"__ref": "User:1"}, "createdAt": "2026-01-02T08:00:00Z", "body": "Set `tide = 2`.", "isAnswer": true},
            {"author": {"login": "cy"}, "createdAt": "2026-01-03", "body": "Buy my pills.", "isHidden": true},
            {"user": {"name": "李明"}, "created_at": 1767484800, "content": "[b]有用[/b]，谢谢。", "score": 3},
        ]},
    });
    let replies = "## ann · 2026-01-02 · accepted answer\n\nSet `tide = 2`.\n\n## 李明 · 2026-01-04 · score 3\n\n有用，谢谢。";
    assert_eq!(text(&opening(&data(state))), format!("{}\n\n{replies}", text(&opening(""))));

    let answer = json!({"@type": "Answer", "text": STORY[1], "upvoteCount": 7, "author": {"name": "ann"}});
    let question = json!({"@type": "Question", "name": TITLE, "text": STORY[0], "acceptedAnswer": answer});
    let answered = text(&opening(&linked(json!({"@type": "QAPage", "mainEntity": question}))));
    assert!(answered.ends_with(&format!("## ann · score 7 · accepted answer\n\n{}", STORY[1])), "{answered}");
}

#[test]
fn a_folded_comment_says_where_it_belongs() {
    let state = json!({"question": {"replies": [
        {"author": "bo", "createdAt": "2026-01-01", "body": STORY[0]},
        {"author": "cy", "createdAt": "2026-01-03", "body": STORY[1]},
    ]}});
    let folded = format!("## cy · 2026-01-03 · comment that follows bo's of 2026-01-01\n\n{}", STORY[1]);
    assert_eq!(text(&opening(&data(state))), format!("{}\n\n{folded}", text(&opening(""))));
}

#[test]
fn recipes_questions_and_listings() {
    let steps =
        json!([{"@type": "HowToSection", "itemListElement": [{"text": "Boil it."}, {"text": "Salt it."}]}]);
    let recipe = json!({"@type": "Recipe", "name": TITLE, "recipeIngredient": ["1 cod", "2 g salt"], "recipeInstructions": steps});
    assert_has(
        &text(&opening(&linked(recipe))),
        &["- 1 cod\n- 2 g salt", "1. Boil it.\n2. Salt it."],
        &["{"],
    );

    let asked = json!({"@type": "Question", "name": "Are dogs let on?", "acceptedAnswer": {"text": "<p>On a lead.</p>"}});
    let questions = linked(json!({"@type": "FAQPage", "mainEntity": [asked]}));
    assert_eq!(text(&shell(&questions)), "## Are dogs let on?\n\nOn a lead.");

    let item = |name, price| json!({"item": {"name": name, "url": format!("/{price}"), "offers": {"price": price, "priceCurrency": "GBP"}}});
    let list =
        linked(json!({"@type": "ItemList", "itemListElement": [item("Single", 4), item("Return", 7)]}));
    assert_eq!(
        text(&shell(&list)),
        "- [Single](https://example.com/4): 4 GBP\n- [Return](https://example.com/7): 7 GBP"
    );
    let shown = "<h1>Fares</h1><p>Single £4<p>Return £7";
    assert_eq!(text(&format!("{shown}{list}")), text(shown));
}

#[test]
fn data_that_is_deep_circular_or_cut_anywhere_does_no_harm() {
    let circle =
        format!(r#"{{"A:1": {{"title": "{TITLE}", "body": [{}]}}}}"#, r#"{"__ref": "A:1"},"#.repeat(5000));
    for json in [circle, "{\"body\":[".repeat(200_000)] {
        for kind in ["json", "ld+json"] {
            assert_eq!(
                text(&opening(&format!("<script type=application/{kind}>{json}</script>"))),
                text(&opening(""))
            );
        }
    }
    let json = json!({"title": TITLE, "body": STORY.join("\n") + "é\u{1}"}).to_string();
    for end in (0..json.len()).filter(|&end| json.is_char_boundary(end)) {
        assert_has(
            &text(&opening(&format!("<script type=application/json>{}</script>", json.split_at(end).0))),
            &[STORY[0]],
            &["{", "\\"],
        );
    }
}
