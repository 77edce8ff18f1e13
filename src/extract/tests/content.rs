//! Which parts of a page are kept.

use super::{assert_has, text};

/// A title, two paragraphs, a short one, a subheading, two list items and two table headers.
const STORIES: [[&str; 9]; 3] = [
    [
        "Keeping bees in winter",
        "A colony survives the cold by clustering around its queen, and it eats stored honey to stay warm.",
        "Check the weight of the hive once a month, because a light hive needs fondant before the spring.",
        "That is all.",
        "Supplies",
        "Fondant",
        "Mouse guard",
        "Month",
        "Weight",
    ],
    [
        "Зимовка пчёл",
        "Семья переживает холода, собираясь в клуб вокруг матки, и расходует запасы мёда, чтобы согреться.",
        "Раз в месяц проверяйте вес улья, потому что лёгкому улью до весны понадобится подкормка.",
        "Вот и всё.",
        "Запасы",
        "Канди",
        "Заградитель",
        "Месяц",
        "Вес",
    ],
    [
        "蜜蜂如何过冬",
        "蜂群围绕蜂王结成蜂团来抵御严寒，并且依靠储存的蜂蜜维持温度。",
        "每个月都要检查蜂箱的重量，因为太轻的蜂箱在春天之前需要补充饲料。",
        "就这些。",
        "用品",
        "糖饼",
        "防鼠片",
        "月份",
        "重量",
    ],
];

fn links(label: &str, count: usize) -> String {
    (0..count).map(|index| format!("<li><a href='/{index}'>{label} {index}</a>")).collect()
}

/// Pages that hold `{}`, from bare to busy.
fn surroundings() -> Vec<String> {
    let (menu, related) = (links("Clutter", 6), links("Clutter that other readers liked, part", 8));
    vec![
        "{}".into(),
        format!("<nav><ul>{menu}</ul></nav>{{}}<footer>© Clutter Ltd</footer>"),
        format!(
            "<div><ul>{menu}</ul></div><div>{{}}</div><div><a href=/a>Clutter</a> <a href=/b>Clutter</a></div>"
        ),
        format!(
            "<header><a href=/>Clutter</a><nav><ul>{menu}</ul></nav></header><div class=cookie-banner>Clutter: we \
             use cookies to improve this site.</div><main><article>{{}}</article></main><aside><h3>Clutter</h3>\
             <ul>{related}</ul></aside><footer><p>© 2024 Clutter. All rights reserved.</footer>"
        ),
        format!(
            "<div><div><ul>{menu}</ul></div><div><a href=/in>Clutter</a></div></div><div><div><div>{{}}</div></div>\
             <div><div><ul>{related}</ul></div><div><ul>{related}</ul></div></div></div>\
             <div><div><ul>{menu}</ul></div><div>© 2024 Clutter</div></div>"
        ),
    ]
}

#[test]
fn a_small_page_comes_out_whole() {
    for [title, first, second, short, section, item, other_item, column, other_column] in STORIES {
        let story = format!(
            "<h1>{title}</h1><p>{first}<p>{short}<h2>{section}</h2><ul><li>{item}<li>{other_item}</ul>\
             <p>{second}<table><tr><th>{column}<th>{other_column}<tr><td>1<td>40</table>\
             <div><pre>weigh --all</pre></div><p>{short}</p>"
        );
        let expected = format!(
            "# {title}\n\n{first}\n\n{short}\n\n## {section}\n\n- {item}\n- {other_item}\n\n{second}\n\n\
             | {column} | {other_column} |\n| --- | --- |\n| 1 | 40 |\n\n```\nweigh --all\n```\n\n{short}"
        );
        for frame in surroundings() {
            let html = format!("<title>{title}</title>{}", frame.replace("{}", &story));
            assert_eq!(text(&html), expected, "{frame}");
        }
    }
}

#[test]
fn a_single_sentence_is_a_page() {
    for frame in surroundings().iter().take(4) {
        assert_eq!(text(&frame.replace("{}", "<p>The answer is 42.</p>")), "The answer is 42.", "{frame}");
    }
}

#[test]
fn a_layout_for_another_screen_is_not_repeated() {
    let [title, first, second, ..] = STORIES[0];
    let layouts = format!("<div><p>{first}<p>{second}</div>").repeat(4);
    assert_eq!(text(&format!("<h1>{title}</h1>{layouts}")).matches(first).count(), 1);
}

#[test]
fn an_index_of_links_is_content() {
    let html = format!("<h1>Index</h1><ul>{}</ul>", links("Chapter", 30));
    assert_has(&text(&html), &["# Index", "- [Chapter 0](https://example.com/0)", "[Chapter 29]"], &[]);
}

#[test]
fn a_story_is_found_among_tables_and_line_breaks() {
    let [title, first, second, short, ..] = STORIES[1];
    let side =
        |label: &str| (0..15).map(|it| format!("<a href=/{it}>{label} {it}</a><br>")).collect::<String>();
    let html = format!(
        "<title>{title}</title><table><tr><td colspan=3><a href=/>Лишнее</a> | <a href=/a>Лишнее</a><tr><td>{}\
         <td><table><tr><td><font size=4><b>{title}</b></font><br><br>{first}<br><br>{short}<br><br>{second}</table>\
         <td>{}<tr><td colspan=3><font size=1>© 2003 Лишнее. Все права защищены.</table>",
        side("Лишнее"),
        side("Лишнее: в городе открылась новая выставка"),
    );
    assert_has(&text(&html), &[&format!("{first}\n\n{short}\n\n{second}")], &["Лишнее"]);
}
