//! Threads, in the markup of many forum engines: each post stands under its own author, date and score.

use super::{assert_has, page, text};

/// An author, a day of March 2024, and the words.
const POSTS: [(&str, u8, &str); 4] = [
    (
        "anna",
        4,
        "My kiln trips its breaker about an hour into every firing, and I cannot see why. What should I check?",
    ),
    (
        "boris",
        5,
        "Measure the resistance of each element, because a sagging coil can touch its neighbour when it is hot.",
    ),
    ("chen", 6, "Same here."),
    ("anna", 7, "That was it, thanks!"),
];

const TOP: &str = "<title>Kiln trips the breaker</title><link rel=canonical href=https://example.com/forum/7>\
    <nav><a href=/>Home</a> <a href=/new>Clutter</a></nav><h1>Kiln trips the breaker</h1>";

fn filled(template: &str, (name, day, words): (&str, u8, &str)) -> String {
    template.replace("{name}", name).replace("{day}", &day.to_string()).replace("{words}", words)
}

fn thread(template: &str) -> String {
    POSTS.map(|post| filled(template, post)).concat()
}

#[test]
fn each_post_stands_under_its_author_and_date() {
    let engines = [
        "<div class='topic-body crawler-post'><div class=crawler-post-meta><span class=creator itemprop=author>\
         <a href=/u/{name}>{name}</a></span> <time datetime=2024-03-0{day}T10:00:00Z>Tuesday</time></div>\
         <div class=post itemprop=text><p>{words}</div></div>",
        "<div class='post bg1'><dl class=postprofile><dt><a class=username href=memberlist.php?u=1>{name}</a>\
         <dd>Joined: Wed Feb 04, 2015 6:38 pm</dl><div class=postbody><h3><a href=#p>Re: Kiln</a></h3>\
         <p class=author>by <a class=username href=memberlist.php?u=1>{name}</a> » Mar 0{day}, 2024 9:15 am\
         <div class=content>{words}</div></div></div>",
        "<article class=message><section class=message-user><h4><a class=username href=/members/1>{name}</a></h4>\
         <h5 class=userTitle>Old hand</h5><dl><dt>Joined<dd><time datetime=2011-11-04>Nov 4, 2011</time></dl></section>\
         <div class=message-main><header><time datetime=2024-03-0{day}>Tuesday</time></header>\
         <div class=message-body>{words}</div><footer><a class=username href=/members/9>liker</a></footer></div></article>",
        "<table class=tborder><tr><td class=thead>{day}th March 2024, 13:59<tr><td class=alt2><div>\
         <a class=bigusername href=member.php?u=2>{name}</a></div><div>Join Date: Jun 2020</div><div>Posts: 701</div>\
         <div>Location: Leeds</div><td class=alt1><div id=post_message_1>{words}</div></table>",
        "<table class=plhin><tr><td class=pls><div class=authi><a href='home.php?mod=space&uid=3'>{name}</a></div>\
         <td class=plc><div class=authi><em>发表于 2024-3-{day} 23:20:45</em> | <a href=?only>只看该作者</a></div>\
         <div class=pcb><table><tr><td class=t_f id=postmessage_1>{words}</table></div></table>",
        "<div class=cell><table><tr><td><img src=a.png><td><strong><a href=/member/{name}>{name}</a></strong> \
         <span class=ago title='2024-03-0{day} 10:00:00 +08:00'>3 天前</span><div class=reply_content>{words}</div></table></div>",
        "<article class=tm-comment-thread><div class=tm-comment><header><a class=tm-user-info__username \
         href=/ru/users/{name}/>{name}</a> <a href=#c>{day} марта 2024 в 10:15</a></header>\
         <div class=tm-comment__body-content><p>{words}</div></div><button>Ответить</button></article>",
        "<div class=blockpost><h2><a href=?pid=1>2024-03-0{day} 06:23:21</a></h2><div class=postbody><dl><dt>\
         <strong>{name}</strong><dd>Registered: 2016-07-02</dl><div class=postmsg><p>{words}</div></div></div>",
        "<div class=box><div class=top><div>{name}</div><div>2024-03-0{day} at 7:16 pm</div></div><div class=text><p>{words}</div></div>",
        "<div class=head><a href=/profile/{name}>{name}</a>, 0{day}.03.2024 10:15</div><div class=message>{words}</div>",
    ];
    let expected = POSTS.map(|post| filled("## {name} · 2024-03-0{day}\n\n{words}", post)).join("\n\n");
    for engine in engines {
        let text = text(&format!("{TOP}<div>{}</div>", thread(engine)));
        assert_has(&text, &[&expected], &["Clutter", "Joined", "liker"]);
    }
}

fn answer(class: &str, score: i32, post: (&str, u8, &str), comments: &str) -> String {
    let template = format!(
        "<div class='{class}' id=p{score}><div class=post-layout><div class=js-vote-count>{score}</div>\
         <div class=cell><div class=post-body><h2>In short</h2><p>{{words}}</div>\
         <div class=signature><div>edited <span class=relativetime title=2025-01-01>Jan 1</span></div>\
         <div class=user-details><a href=/users/9>editor</a></div></div>\
         <div class=signature><div>answered <span class=relativetime title=2024-03-0{{day}}>Tuesday</span></div>\
         <div class=user-details><a href=/users/1>{{name}}</a><div><span class=reputation-score>12.4k</span></div></div></div>\
         </div><ul class=comments>{comments}</ul></div></div>"
    );
    filled(&template, post)
}

#[test]
fn answers_carry_their_score_and_the_accepted_mark() {
    let comment = "<li class=comment><div class=comment-text>{words}</div><div><a href=/users/5>{name}</a> \
        <time datetime=2024-03-0{day}>Friday</time></div>";
    let comments =
        filled(comment, ("dora", 8, "Unplug it first.")) + &filled(comment, ("egor", 9, "And let it cool."));
    let posts = [
        answer("question", 3, POSTS[0], ""),
        answer("answer accepted-answer", 12, POSTS[1], &comments),
        answer("answer", -2, POSTS[2], ""),
    ];
    let document = page(&format!("{TOP}<div>{}</div>", posts.concat())).unwrap();
    let wanted = [
        "## anna · 2024-03-04 · score 3\n",
        "## boris · 2024-03-05 · score 12 · accepted answer\n\n### In short\n\nMeasure",
        "### dora · 2024-03-08 · reply to boris\n\nUnplug it first.",
        "## chen · 2024-03-06 · score -2\n\n### In short\n\nSame here.",
    ];
    assert_has(&document.text, &wanted, &["editor", "12.4k"]);
    let (_, offset) = document.anchors.iter().find(|(name, _)| name == "p12").unwrap();
    assert!(document.text.split_at(*offset).1.starts_with("## boris"));
}

const POST: &str = "<div class=post><div class=byline><a href=/u/{name}>{name}</a> <time datetime=2024-03-0{day}>Tuesday</time>\
    </div><div class=post-body><p>{words}</p>{more}</div></div>";

#[test]
fn a_solution_never_stands_under_the_askers_name() {
    let solution = "<div class=solution-box><div><a href=/u/dora>dora</a></div>\
        <p>Fit a slow breaker, because the elements draw a surge whenever the relay closes again.</div>";
    let [question, rest @ ..] = POSTS.map(|post| filled(POST, post));
    let rest = rest.concat().replace("{more}", "");
    for opening in [question.replace("{more}", solution), question.replace("{more}", "") + solution] {
        let text = text(&format!("{TOP}<div>{opening}{rest}</div>"));
        assert_has(
            &text,
            &["## anna · 2024-03-04\n\nMy kiln", "# dora · accepted answer\n\nFit a slow"],
            &[],
        );
    }
}

#[test]
fn a_guests_post_is_not_run_into_the_one_before() {
    let posts = thread(POST).replace("{more}", "").replace("<a href=/u/chen>chen</a>", "");
    assert_has(&text(&format!("{TOP}<div>{posts}</div>")), &["## Unnamed · 2024-03-06\n\nSame here."], &[]);
}

#[test]
fn short_nested_replies_to_a_question_stay() {
    let reply = "<li class=comment><p><a class=author href=/user/{name}>{name}</a> <span class=score>{day} points</span>\
        <div class=md><p>{words}</div><a href=#>reply</a><ol>";
    let [boris, chen, dora] =
        [("boris", 8, "Check the relay."), ("chen", 2, "Agreed."), ("dora", 5, "Try a new fuse.")]
            .map(|post| filled(reply, post));
    let html = format!(
        "<title>Kiln</title><main><div class=question><p>{}</div><ol class=comments>{boris}{chen}</ol></ol>{dora}</ol></ol></main>",
        POSTS[0].2
    );
    let replies = "## boris · 8 points\n\nCheck the relay.\n\n### chen · 2 points · reply to boris\n\nAgreed.\n\n\
        ## dora · 5 points\n\nTry a new fuse.";
    assert_has(&text(&html), &["My kiln", replies], &[]);
}

#[test]
fn replies_inside_a_post_have_their_own_authors() {
    let reply = "<div class=reply-item><div><a class=username>{name}</a></div><div class=content>{words}</div>\
        <div><time datetime=2024-03-0{day}>Friday</time></div></div>";
    let replies =
        filled(reply, ("dora", 8, "Unplug it first.")) + &filled(reply, ("egor", 9, "And let it cool."));
    let post = POST.replace("{more}</div>", "</div><div>{more}</div>");
    let posts =
        POSTS.map(|it| filled(&post, it).replace("{more}", if it.0 == "boris" { &replies } else { "" }));
    let wanted =
        ["## boris · 2024-03-05\n\nMeasure", "### egor · 2024-03-09 · reply to boris\n\nAnd let it cool."];
    assert_has(&text(&format!("{TOP}<div>{}</div>", posts.concat())), &wanted, &[]);
}

#[test]
fn a_thread_shown_in_part_says_so() {
    let posts = thread(POST).replace("{more}", "");
    let notices = |ending| page(&format!("{TOP}<div>{posts}</div>{ending}")).unwrap().notices.concat();
    assert_eq!(notices(""), "");
    assert_has(&notices("<a href='?page=2'>Next »</a>"), &["only part", "page.html?page=2"], &[]);
    assert_has(&notices("<button>Load 14 more replies</button>"), &["only part"], &[]);
    assert!(page("<p>Chapter one.<p><a rel=next href=2.html>Next</a>").unwrap().notices.is_empty());
}

#[test]
fn comments_with_no_class_are_not_mistaken_for_the_wrappers_of_the_answers() {
    let comment = |(name, day): (&str, u8)| {
        let template = "<div id=note-{day} itemprop=comment><div><a href=/users/5>{name}</a> \
            <time datetime=2024-03-0{day}>Friday</time></div><div itemprop=text>{words}</div></div>";
        filled(template, (name, day, &format!("I tried this on kiln number {day}, and it has worked since.")))
    };
    let comments = [("dora", 1), ("egor", 2), ("fay", 3), ("gus", 8), ("hana", 9)].map(comment).concat();
    let question = answer("question", 3, POSTS[0], "");
    let answers =
        answer("answer suggestedAnswer", 12, POSTS[1], &comments) + &answer("answer", 2, POSTS[2], "");
    let text = text(&format!("{TOP}<div id=content>{question}<div id=answers>{answers}</div></div>"));
    let wanted = [
        "## anna · 2024-03-04 · score 3\n",
        "\n## boris · 2024-03-05 · score 12\n\n### In short\n\nMeasure",
        "### gus · 2024-03-08 · reply to boris\n\nI tried this on kiln number 8",
        "\n## chen · 2024-03-06 · score 2\n\n### In short\n\nSame here.",
    ];
    assert_has(&text, &wanted, &["editor", "reply to anna"]);
}

#[test]
fn a_post_keeps_what_it_quotes() {
    let quote = format!(
        "<div class=quotebox><cite>boris wrote:</cite><blockquote><p>{}</blockquote></div>",
        POSTS[1].2
    );
    let posts =
        POSTS.map(|post| filled(POST, post).replace("{more}", if post.0 == "chen" { &quote } else { "" }));
    let text = text(&format!("{TOP}<div>{}</div>", posts.concat()));
    assert_has(&text, &[&format!("boris wrote:\n\n> {}", POSTS[1].2)], &[]);
}

#[test]
fn the_day_a_member_joined_does_not_date_the_page() {
    let post = "<div class=blockpost><h2><a href=?pid=1>2024-03-0{day} 06:23:21</a></h2><div class=postbody><dl><dt>\
        <strong>{name}</strong><dd>Member<dd>From: Leeds<dd>Potter<dd>Posts: 9<dd>Offline<dd>Registered: 2016-07-02</dl>\
        <div class=postmsg><p>{words}</div></div></div>";
    let published = |body: String| page(&format!("<title>Kiln</title>{body}")).unwrap().published;
    assert_eq!(published(format!("<div>{}</div>", thread(post))).as_deref(), Some("2024-03-04"));
    for joined in
        ["<p>Joined: 2016-07-02", "<dl><dt>注册时间<dd><time datetime=2016-07-02>2016-07-02</time></dl>"]
    {
        assert_eq!(published(format!("{joined}<p>{}", POSTS[0].2)), None);
    }
}
