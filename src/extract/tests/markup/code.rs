//! A listing comes out with its lines, its indentation and its language, however it is built.

use super::{assert_written, whole};

const LISTING: &str = "```python\nif up:\n\n    go(2)\n```";

#[test]
fn every_highlighter_gives_the_same_listing() {
    let lines = |line: fn(usize, &str) -> String| -> String {
        ["if up:", "", "    go(2)"].into_iter().zip(1..).map(|(code, number)| line(number, code)).collect()
    };
    let in_pre = |line| format!("<pre><code class=language-python>{}</code></pre>", lines(line));
    let plain = "if up:\n\n    go(2)\n";
    let pages = [
        in_pre(|n, code| {
            format!("<span class=line><span class=ln>{n}</span><span class=cl>{code}\n</span></span>")
        }),
        in_pre(|_, code| format!("<span class=line>{code}</span>\n")),
        in_pre(|_, code| format!("<span class=line>{code}</span>")),
        in_pre(|_, code| format!("<span data-line>{code}</span>\n")),
        in_pre(|_, code| format!("<span class=line>{code}</span><br>")),
        in_pre(|_, code| format!("<span class=token-line>{code}<br></span>")),
        in_pre(|_, code| format!("<div class=cm-line>{code}<br></div>")),
        in_pre(|n, code| {
            format!(
                "<span style='display:flex'><span style='user-select:none'> {n}</span><span>{code}\n</span></span>"
            )
        }),
        in_pre(|n, code| format!("<span class=x7>{n}</span>{code}\n")),
        in_pre(|n, code| format!("<div class=row><span class=dim>{n}</span><div>{code}</div></div>")),
        in_pre(|n, code| {
            format!(
                "<div class=ec-line><div class=gutter><div>{n}</div></div><div class=code>{code}</div></div>"
            )
        }),
        format!(
            "<pre class=lang-python><ol>{}</ol></pre>",
            lines(|n, code| format!(
                "<li><div><div data-line-number={n}></div></div><div><div>{code}</div></div></li>"
            ))
        ),
        format!(
            "<pre><code class='hljs python'>{plain}</code><div class=hljs-button>复制</div><ul><li>1<li>2<li>3</ul></pre>"
        ),
        format!(
            "<pre class=code-snippet__python>{}</pre>",
            lines(|_, code| format!(
                "<code><span class=code-snippet_outer>{}</span></code>",
                code.replace(' ', "&nbsp;")
            ))
        ),
        format!(
            "<figure class='highlight python'><table><tr><td class=gutter><pre>1<br>2<br>3</pre><td><pre>{plain}</pre></table></figure>"
        ),
        format!("<table><tr><td><pre>1\n2\n3</pre><td><pre lang=python>{plain}</pre></table>"),
        format!(
            "<table class=js-file-line-container data-tagsearch-lang=Python>{}</table>",
            lines(|n, code| format!("\n <tr>\n  <td data-line-number={n}></td>\n  <td>{code}</td>\n </tr>"))
        ),
        format!(
            "<div class='syntaxhighlighter python'><table><tr><td class=gutter>{}<td>{}</table></div>",
            lines(|n, _| format!("<div class=line>{n}</div>")),
            lines(|_, code| format!("<div class=line><code>{code}</code></div>"))
        ),
        format!(
            "<div data-lang=python><div class=CodeMirror-code>{}</div></div>",
            lines(|n, code| format!(
                "<div><div class=CodeMirror-linenumber>{n}</div><pre class=CodeMirror-line>{code}&#8203;</pre></div>"
            ))
        ),
        format!(
            "<pre><div><div>Python</div><button>Run</button></div><div class=cm-content>{}</div></pre>",
            plain.replace('\n', "<br>")
        ),
        format!(
            "<pre class=language-python><div class=code-header>main.py</div><code>{plain}<button>Copy</button></code></pre>"
        ),
        format!("<div><code class=language-python style='white-space:pre'>{plain}</code></div>"),
        format!(
            "<div class='code python'>{}</div>",
            plain.replace("    ", "&nbsp; &nbsp; ").replace('\n', "<br>\n")
        ),
        format!("<div class='font-mono whitespace-pre' data-language=python>{plain}</div>"),
        format!("<div class='code-block' data-language=python>\n <pre>{plain}</pre>\n</div>"),
        format!(
            "<div class='blockcode python'><ol>{}</ol><em>复制代码</em></div>",
            lines(|_, code| format!("<li>{code}<br>\n"))
        ),
    ];
    assert_written(&pages.iter().map(|html| (html.as_str(), LISTING)).collect::<Vec<_>>());
}

#[test]
fn numbers_that_are_the_code_stay() {
    assert_written(&[
        (
            "<pre><span class=line><span>1</span></span>\n<span class=line><span>2</span></span></pre>",
            "```\n1\n2\n```",
        ),
        ("<pre><span class=mi>1</span> ant\n<span class=mi>2</span> bee</pre>", "```\n1 ant\n2 bee\n```"),
        ("<pre class=line-numbers><code class=line-numbers>42</code></pre>", "```\n42\n```"),
        ("<pre><div>1</div><div>2</div></pre>", "```\n1\n2\n```"),
    ]);
}

#[test]
fn text_that_is_only_named_code_stays_text() {
    assert_written(&[
        ("<p><code style='white-space:pre-wrap'>go()</code> starts it.", "`go()` starts it."),
        ("<p><code>go\n  now</code> starts it.", "`go now` starts it."),
        ("<div class=code>SPRING20</div>", "SPRING20"),
        ("<div class=language-menu>English</div>", "English"),
        (
            "<div class=code-block>\n<p>Read <a href='/on'>on</a>.\n<p>Or not.</div>",
            "Read [on](https://example.com/on).\n\nOr not.",
        ),
    ]);
}

#[test]
fn hidden_tabs_give_their_listings_and_nothing_else() {
    let html = "<div data-language=go hidden><p>secret<pre>Open()</pre></div><div><pre>open()</pre></div>\
                <div style='display:none'><pre>open()</pre></div><div class=hidden>Copied!</div>\
                <div hidden><pre>OPEN</pre></div><p>The rest of the page goes on for a while after that.<div hidden><pre>secret</pre></div>";
    let markdown = "```go\nOpen()\n```\n\n```\nopen()\n```\n\n```\nOPEN\n```\n\nThe rest of the page goes on for a while after that.";
    assert_eq!(whole(html).text, markdown);
    let [shown, hidden] = ["<pre class=lang-js>a()</pre>", "<pre class='lang-css hidden'>b {}</pre>"];
    assert!(whole(&format!("<div>{shown}{hidden}</div>")).text.contains("b {}"));
    assert!(!whole(&format!("<div>{shown}</div><div>{hidden}</div>")).text.contains("b {}"));
}
