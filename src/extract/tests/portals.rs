//! Brief stories on old news sites, where teasers and comments outweigh them.

use super::{assert_has, text};

struct Site {
    name: &'static str,
    title: &'static str,
    story: [&'static str; 3],
    /// A headline and its snippet.
    teaser: [&'static str; 2],
    comment: &'static str,
    legal: &'static str,
    label: &'static str,
}

const SITES: [Site; 2] = [
    Site {
        name: "Волжский вестник",
        title: "В Твери на месяц закроют Старый мост",
        story: [
            "Движение по Старому мосту через Волгу будет закрыто с понедельника, сообщили в администрации.",
            "По словам инженера, предстоит заменить покрытие и укрепить две опоры. На это выделено 48 млн рублей.",
            "Автобусы пустят в объезд, через вокзал. Напомним, последний раз переправу чинили в 1994 году.",
        ],
        teaser: [
            "Цены на бензин снова выросли",
            "За неделю литр топлива подорожал на сорок копеек. Эксперты связывают это с посевной и ростом экспорта.",
        ],
        comment: "Опять весь город встанет в пробках, неужели нельзя было дождаться лета, когда все разъедутся?",
        legal: "Все права на материалы охраняются законом. При любом их использовании гиперссылка обязательна.",
        label: "Рубрика",
    },
    Site {
        name: "江城新闻网",
        title: "老桥下周起封闭维修一个月",
        story: [
            "记者昨日从市政部门获悉，老桥将从下周一起封闭维修，工期预计一个月。",
            "据总工程师介绍，此次将更换桥面并加固两座桥墩，市财政为此拨款四千八百万元。",
            "施工期间，途经的公交车将绕行客运码头。该桥上一次大修是在一九九四年。",
        ],
        teaser: [
            "成品油价格再度上调",
            "统计显示，本周每升汽油平均上涨四角。专家认为，这与春耕开始以及出口增加有关。",
        ],
        comment: "这下全城又要堵车了，难道就不能等到暑假再修吗？真是想不通。",
        legal: "本网所有作品版权均属于本网，未经授权不得转载、摘编或利用其它方式使用。",
        label: "栏目",
    },
];

impl Site {
    /// Numbers the items, because a text that repeats exactly is easy to rule out.
    fn feed(&self, item: &str) -> String {
        let [headline, snippet] = self.teaser;
        let items = ('a'..='g').zip(10..).map(|(letter, hour)| {
            item.replace("{link}", &format!("<a href=/{hour}>{headline} {letter}</a>"))
                .replace("{snippet}", &format!("{letter} {snippet}"))
                .replace("{comment}", &format!("{letter} {}", self.comment))
                .replace("{time}", &format!("{hour}:15"))
        });
        items.collect()
    }

    fn page(&self, title: &str, middle: &str, right: &str) -> String {
        let Self { name, label, legal, .. } = self;
        let menu: String = (0..11).map(|it| format!("<a href=/{it}>{label} {it}</a><br>")).collect();
        format!(
            "<title>{title}</title><table><tr><td colspan=3>{}<tr><td>{menu}<td>{middle}<td>{right}\
             <tr><td colspan=3><font size=1>© 2008 {name}<br>{legal}</table>",
            menu.replace("<br>", " | ")
        )
    }

    fn article(&self) -> String {
        let story = self.story.join("<br><br>");
        format!("<font size=4><b>{}</b></font><br>14.03.2008 12:41<br><br>{story}<br><br>", self.title)
    }

    #[track_caller]
    fn assert_story_alone(&self, html: &str) {
        assert_has(&text(html), &self.story, &[self.teaser[1], self.comment, self.legal, self.label]);
    }
}

const FEEDS: [&str; 4] = [
    "<b>{time}</b> {link}<br>{snippet}<br><br>",
    "<p>{link} {snippet}",
    "<div class=anons>{time}<h3>{link}</h3><p>{snippet}</div>",
    "<table><tr><td>{link}<tr><td>{snippet}</table>",
];

#[test]
fn teasers_beside_or_below_a_story_are_dropped() {
    for site in SITES {
        let title = format!("{} - {}", site.title, site.name);
        for feed in FEEDS.map(|item| site.feed(item)) {
            site.assert_story_alone(&site.page(&title, &site.article(), &feed));
            site.assert_story_alone(&site.page(&title, &format!("{}<hr>{feed}", site.article()), ""));
        }
    }
}

#[test]
fn a_story_is_found_when_the_title_names_only_the_site() {
    for site in SITES {
        site.assert_story_alone(&site.page(site.name, &site.article(), &site.feed(FEEDS[0])));
    }
}

#[test]
fn comments_in_unnamed_boxes_are_dropped() {
    for site in SITES {
        let comments = site.feed("<table><tr><td><b>anna</b> 14.03.2008 {time}<tr><td>{comment}</table>");
        site.assert_story_alone(&site.page(site.title, &(site.article() + &comments), ""));
    }
}

#[test]
fn a_feed_with_no_story_is_content() {
    for site in SITES {
        let middle = format!("<h1>{}</h1>{}", site.name, site.feed(FEEDS[0]));
        assert_eq!(text(&site.page(site.name, &middle, "")).matches(site.teaser[1]).count(), 7);
    }
}

#[test]
fn posts_laid_out_in_rows_are_not_a_table() {
    for site in SITES {
        let posts = site.feed("<tr><td><b>anna</b><td>14.03.2008 {time}<hr>{comment}");
        let text = text(&format!("<h1>{}</h1><table>{posts}</table>", site.title));
        assert_eq!(text.matches("anna").count(), 7);
        assert_has(&text, &[&format!("a {}", site.comment), &format!("g {}", site.comment)], &["|"]);
    }
}
