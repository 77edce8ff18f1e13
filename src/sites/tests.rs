use std::time::Duration;

use super::*;

fn progress(address: &str) -> Progress {
    let (url, keyed_hosts, answers) = (address.parse().unwrap(), Vec::new(), Vec::new());
    Progress {
        url,
        view: View::Main,
        is_one_of_many: false,
        keyed_hosts,
        now: Duration::ZERO,
        answers,
        seen: 0,
    }
}

#[test]
fn each_address_leads_to_its_first_request() {
    for (address, request) in [
        ("http://www.github.com/a/b.git/?tab=readme", "api.github.com/repos/a/b"),
        ("https://github.com/a/b/pull/5/files", "api.github.com/repos/a/b/issues/5"),
        ("https://github.com/a/b/tree/v1/a%20b%3F", "api.github.com/repos/a/b/contents/a%20b%3F?ref=v1"),
        ("https://github.com/a/b/releases/tag/v1%2B2", "api.github.com/repos/a/b/releases/tags/v1+2"),
        ("https://gist.github.com/12345", "api.github.com/gists/12345"),
        (
            "https://mathoverflow.net/a/7/1",
            "api.stackexchange.com/2.3/answers/7?site=mathoverflow.net&filter=withbody",
        ),
        ("https://news.ycombinator.com/item?p=2&id=9", "hn.algolia.com/api/v1/items/9"),
        (
            "https://docs.google.com/spreadsheets/d/x/edit?gid=1&resourcekey=k#gid=2&range=A1",
            "docs.google.com/spreadsheets/d/x/export?format=csv&gid=2&resourcekey=k",
        ),
        ("https://m.youtube.com/shorts/abc", "www.youtube.com/watch?v=abc"),
    ] {
        let Err(Stop::Needs(asks)) = step(&progress(address), &[]).unwrap().outcome else {
            panic!("{address}")
        };
        assert_eq!(asks[0].url.as_str(), format!("https://{request}"));
    }
}

#[test]
fn other_addresses_are_plain_pages() {
    let addresses = "github.com/a github.com/orgs/a github.com/a/b/issues github.com/a/b/pull/5.diff github.com:8443/a/b \
        github.com/a/b/tree/main/..%2F..%2Fc github.com.example.org/a/b gist.github.com/ada/starred \
        stackoverflow.com/questions/tagged/rust notstackoverflow.com/q/1 news.ycombinator.com/user?id=1 \
        arxiv.org/html/2401.12345v1/x1.png arxiv.org/list/cs.AI/recent docs.google.com/document/d/e/x/pub \
        docs.google.com/spreadsheets/d/x/export?format=xlsx youtube.com/@channel i.redd.it/a.png";
    for address in addresses.split_whitespace() {
        assert!(plan(&format!("https://{address}").parse().unwrap(), View::Main).is_none(), "{address}");
    }
}

#[test]
fn no_reader_asks_twice_or_for_ever_whatever_comes_back() {
    let bodies =
        ["", "{}", "[]", "null", "<html>", r#"{"items":[{}],"has_more":true}"#, r#"{"id":1,"title":"T"}"#];
    let addresses = "github.com/a/b github.com/a/b/pull/1 github.com/a/b/tree/c/d gist.github.com/1 superuser.com/a/1 \
        news.ycombinator.com/item?id=1 docs.google.com/document/d/x youtu.be/x";
    let mut random = fastrand::Rng::with_seed(13);
    for address in addresses.split_whitespace().cycle().take(2000) {
        let (mut progress, mut received) = (progress(&format!("https://{address}")), String::new());
        progress.keyed_hosts.extend(random.bool().then(|| "api.github.com".to_owned()));
        while let Err(Stop::Needs(asks)) = step(&progress, received.as_bytes()).unwrap().outcome {
            assert!(!asks.is_empty() && progress.answers.len() < 100, "{address}");
            for ask in asks {
                assert!(progress.answers.iter().all(|answer| answer.ask != ask), "{ask:?}");
                let start = received.len();
                received += random.choice(bodies).unwrap();
                let link = format!("<https://api.github.com/x?page={}>; rel=\"last\"", random.usize(0..5));
                let (status, headers) =
                    (random.choice([200, 200, 200, 404, 429]).unwrap(), vec![("link".into(), link)]);
                let outcome =
                    Ok(Received { url: ask.url.clone(), status, headers, body: start..received.len() });
                progress.answers.push(Answer { ask, outcome });
            }
        }
    }
}
