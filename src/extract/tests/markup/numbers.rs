//! No figure appears that is not on the page, and none that is crossed out reads as current.

use super::{assert_written, whole};
use crate::markdown::{Visible, visible, without_targets};

#[test]
fn a_note_mark_never_joins_what_it_follows() {
    for mark in [
        "<sup><a href='#n'>1</a></sup>",
        "<a href='#n'><sup>1</sup></a>",
        "<a href='#n'>1</a>",
        "<sup><a href='/notes'>1</a></sup>",
        "<sup class=reference><a href='#n'><span>[</span>1<span>]</span></a></sup>",
        "<sup>[<a href='#n'>1</a>]</sup>",
        "<span class=footnote-mark>1</span>",
        "<span style='vertical-align: super'>1</span>",
        "<sup>1</sup>",
    ] {
        for base in ["250", "in 2019", "boats", "судов", "船只", "$4.99"] {
            let text = whole(&format!("<p>{base}{mark} more")).text;
            let wanted = format!("{base}[1] more");
            assert_eq!((without_targets(&text), visible(&text)), (wanted.clone(), wanted), "{mark}");
        }
    }
    assert_written(&[(
        "<p>It rose.<sup>2,5</sup>Then<sup>a</sup> fell<sup>*</sup>",
        "It rose.[2,5] Then[a] fell*",
    )]);
    assert_eq!(visible(&whole("<p>At last!<sup><a href='#n'>3</a></sup>").text), "At last! [3]");
}

#[test]
fn a_note_mark_in_any_markdown_keeps_its_brackets() {
    let text = "It holds 250[1](#note), see page [12](/p/12).";
    assert_eq!(without_targets(text), "It holds 250[1], see page 12.");
    assert_eq!(visible(text), "It holds 250[1], see page 12.");
}

#[test]
fn a_folded_note_stands_in_parentheses() {
    assert_written(&[
        (
            "<p>It passed<span class=sidenote>By five votes to four, after a long night.</span>, and stood.",
            "It passed (By five votes to four, after a long night.), and stood.",
        ),
        (
            "<p>It passed<sup>1</sup><span class=footnote-text hidden>Narrowly.</span> in May.",
            "It passed[1] (Narrowly.) in May.",
        ),
        (
            "<ol><li><span class=footnote-text>Narrowly, and after a long night of talks.</span></ol>",
            "1. Narrowly, and after a long night of talks.",
        ),
    ]);
}

#[test]
fn powers_and_indices_are_marked() {
    assert_written(&[
        (
            "<p>2<sup>k</sup>, n<sup>2</sup>, 10<sup>−3</sup>, e<sup>x+1</sup>, 2<sup>2<sup>n</sup></sup>",
            "2^k, n^2, 10^−3, e^(x+1), 2^(2^n)",
        ),
        (
            "<p>5 км<sup>2</sup>, 80平方米<sup>2</sup>, Ca<sup>2+</sup>, (a+b)<sup>2</sup>c",
            "5 км^2, 80平方米^2, Ca^2+, (a+b)^2 c",
        ),
        ("<p>1011<sub>2</sub>, H<sub>2</sub>O, x<sub>i</sub>, log<sub>2</sub>8", "1011_2, H₂O, x_i, log₂ 8"),
        (
            "<p>The 12<sup>th</sup> Tern<sup>TM</sup> Pro<sup>®</sup> kit<sup>New</sup>",
            "The 12th Tern™ Pro® kit New",
        ),
        ("<p>3<sup>1</sup>/<sub>2</sub> cups, <sup>3</sup>&frasl;<sub>4</sub> full", "3 1/2 cups, 3/4 full"),
        ("<pre>2<sup>32</sup> - 1</pre>", "```\n2^32 - 1\n```"),
    ]);
}

#[test]
fn raised_cents_are_decimals() {
    assert_written(&[
        ("<p>$129<sup>99</sup> or £1,299<sup>.50</sup> or €5.<sup>25</sup>", "$129.99 or £1,299.50 or €5.25"),
        ("<p>$12<small>99</small>, <del>30</del><small>25</small>", "$12.99, ~~30~~ 25"),
        ("<p><sup>$</sup>549<sup>00</sup>", "$549.00"),
        ("<p>1 299<sup>90</sup> ₽ из 10<sup>12</sup> руб.", "1 299.90 ₽ из 10^12 руб."),
        ("<p class=price><span>49</span> <span class=price__cents>95</span>", "49.95"),
        ("<p>¥<b>88</b><span class=decimal>.00</span>", "¥88.00"),
    ]);
}

#[test]
fn figures_that_styles_set_apart_stay_apart() {
    assert_written(&[
        ("<p><span class=score>48</span><span class=votes>12</span>", "48 12"),
        ("<p><span class=seen>May 20</span><span class=cut>24</span>", "May 2024"),
        ("<p><span class=name>stop</span><span class=paren>(</span>)", "stop()"),
        ("<p><span class=size>38</span><span class=size>40</span>", "38 40"),
        ("<p>250<span class=badge>3</span>", "250 3"),
        ("<div class=flex><span>12</span><span>7</span></div>", "12 7"),
        ("<p>12<span style='display:block'>30 seats</span>", "12 30 seats"),
        ("<p><span class=name>Цена</span><span class=value>300</span>", "Цена 300"),
        ("<p><span class=c1>20</span><span class=c2>19</span> <b>1</b>5", "2019 15"),
        ("<div><span data-as=p>One.</span><span data-as=p>Two.</span></div>", "One.\n\nTwo."),
        ("<div style='white-space:pre-wrap'>Seats: 4\n5 doors</div>", "Seats: 4\n5 doors"),
    ]);
}

#[test]
fn struck_text_is_marked() {
    assert_written(&[
        ("<p>Wait <del>30</del><ins>3</ins> days, not <s>ten</s>.", "Wait ~~30~~ 3 days, not ~~ten~~."),
        (
            "<p>原价<span style='TEXT-DECORATION: red line-through'>¥200</span>现价¥150",
            "原价 ~~¥200~~ 现价¥150",
        ),
        ("<p><span class='text-sm line-through'>$9</span>$7", "~~$9~~ $7"),
        ("<div class=price-old>2 400 ₽</div><div>1 900 ₽</div>", "~~2 400 ₽~~\n\n1 900 ₽"),
        ("<p>$19.50 <span class='price was'>Was $24</span>", "$19.50 ~~Was $24~~"),
        ("<del><p>One.<p>Two <code>x</code></p></del><p>Three", "~~One.~~\n\n~~Two~~ ~~`x`~~\n\nThree"),
        ("<p><a href='/t'><s>$30</s> $20</a>", "[~~$30~~ $20](https://example.com/t)"),
        ("<s><p>Gone</s><p>Here", "~~Gone~~\n\nHere"),
    ]);
}

#[test]
fn a_pages_own_style_rules_count_for_a_bare_class() {
    let sheet = "<style>p{margin:0}.k9,.b:hover,.menu .c{color:red;text-decoration:line-through}.up { vertical-align: super }\
                 .sh{white-space:pre}</style>";
    assert_written(&[
        (
            &format!(
                "{sheet}<p><span class=k9>$5</span> <b class=b>$4</b> <b class=c>$3</b><b class=up>25</b>"
            ),
            "~~$5~~ $4 $3.25",
        ),
        (&format!("{sheet}<div class=sh>a = 1\n  b()</div>"), "```\na = 1\n  b()\n```"),
    ]);
}

#[test]
fn a_class_name_alone_strikes_no_current_price() {
    assert_written(&[
        ("<p><span class=original-price>$24</span>", "$24"),
        ("<p class=has-old-price><span>$24</span> <span>$19</span>", "$24 $19"),
    ]);
}

#[test]
fn a_sentence_from_a_struck_paragraph_is_quoted_as_struck() {
    let text = whole("<p><del>Dogs are barred. Cats pay double. Birds fly free.</del>").text;
    let start = text.find("Cats").unwrap();
    assert_eq!(Visible::of(&text).within(start..start + 16, str::to_owned), "~~Cats pay double.~~");
}

#[test]
fn formulas_keep_their_structure() {
    assert_written(&[
        ("<p><math><mn>2</mn><mfrac><mn>3</mn><mn>4</mn></mfrac></math>", r"$2\frac{3}{4}$"),
        (
            "<p><math><msqrt><msup><mi>x</mi><mn>10</mn></msup><mo>+</mo><msub><mi>y</mi><mi>i</mi></msub></msqrt></math>",
            r"$\sqrt{x^{10}+y_i}$",
        ),
        (
            "<p><mml:math><mml:mroot><mml:mn>8</mml:mn><mml:mn>3</mml:mn></mml:mroot></mml:math>",
            r"$\sqrt[3]{8}$",
        ),
        (
            "<p><math><mfenced open='[' close=']'><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable></mfenced></math>",
            r"$[\begin{matrix}1 & 2\end{matrix}]$",
        ),
        (
            "<p><math><mmultiscripts><mi>C</mi><mprescripts/><none/><mn>14</mn></mmultiscripts></math>",
            "${}^{14}C$",
        ),
        (
            "<p>面积<span data-tex='r^2'><svg></svg>r2</span>。<section data-formula='a=b'><svg></svg></section>",
            "面积$r^2$。\n\n$$a=b$$",
        ),
        ("<p>So <img src='//m.example/equation?tex=a%2Bb+c' alt='[公式]'>", "So $a+b c$"),
        (
            "<p>So <span class=MathJax><span id=MathJax-Span-1>x2</span><math><msup><mi>x</mi><mn>2</mn></msup></math></span><script type='math/tex'>x^2</script>",
            "So $x^2$",
        ),
        ("<p>So <span class=katex><span class=katex-html>43</span></span> is left", "So (formula) is left"),
    ]);
}
