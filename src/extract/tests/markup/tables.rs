//! Each row of a table can be read alone.

use super::{assert_written, whole};

#[test]
fn icons_say_what_they_mean() {
    for (icon, meaning) in [
        (
            "<svg aria-hidden=true><path d='M1 1'/></svg><span class=sr-only>Not included</span>",
            "Not included",
        ),
        ("<svg aria-label=Есть></svg>", "Есть"),
        ("<svg><title>支持</title></svg>", "支持"),
        ("<i class='fa-solid fa-circle-check fa-2x'></i>", "✓"),
        ("<i class='fa fa-check text-muted'></i>", "✓ (greyed out)"),
        ("<div class='overflow-x no-wrap'><svg class='lucide lucide-x'></svg></div>", "✗"),
        ("<svg><use xlink:href='/s.svg#icon-close'/></svg>", "✗"),
        ("<img src='/i/tick-green.png' alt=''>", "✓"),
        ("<span class=icon-check>&#xe901;</span>", "✓"),
        ("<img src=/9f8e.svg>", "(icon A)"),
        ("<span class=not-available></span>", "✗"),
        ("<input type=checkbox checked disabled>", "✓"),
        ("<i class=icon-cross></i> Soon", "✗ Soon"),
        ("<svg><path d='M2 8l4 4'/></svg>", "(icon A)"),
        ("<span class='no-wrap overflow-x'></span>", ""),
    ] {
        let text = whole(&format!("<table><tr><th>Feature<th>Team<tr><td>Export<td>{icon}</table>")).text;
        assert_eq!(text.lines().last().unwrap(), format!("| Export | {meaning} |"), "{icon}");
    }
    let plan = "<ul><li><i class='fa fa-check'></i> Export<li><i class='fa fa-times'></i> Audit log</ul>";
    let pictured = "<ul><li><img src=no.png alt=NO width=16> Norway<li><img src=iron-cross-begonia.jpg width=50> Begonia</ul>";
    assert_written(&[(plan, "- Export\n- ✗ Audit log"), (pictured, "- Norway\n- Begonia")]);
}

#[test]
fn spanned_cells_are_repeated_and_header_levels_joined() {
    let levels = "| Port | 2024 / In | 2024 / Out |\n| --- | --- | --- |\n| Ayr | 1 | 2 |";
    assert_written(&[
        (
            "<table><tr><th>Quay<th>Ticket<th>Fare<tr><td rowspan=2>North<td>Adult<td rowspan=0>£4<tr><td>Child\
             <tr><td>South<td>Any<tbody><tr><td>Isle<td colspan=2>Closed<tr><td colspan=99>Winter</table>",
            "| Quay | Ticket | Fare |\n| --- | --- | --- |\n| North | Adult | £4 |\n| North | Child | £4 |\n\
             | South | Any | £4 |\n| Isle | Closed | Closed |\n| Winter |  |  |",
        ),
        (
            "<table><tr><th rowspan=2>Port<th colspan=2>2024<tr><th>In<th>Out<tr><td>Ayr<td>1<td>2</table>",
            levels,
        ),
        (
            "<table><tr><td rowspan=2>Port<td colspan=2>2024<tr><td>In<td>Out<tr><td>Ayr<td>1<td>2</table>",
            levels,
        ),
        (
            "<table><tr><th>Mass<td>3 kg<tr><th>Colour<td>Red</table>",
            "|  |  |\n| --- | --- |\n| Mass | 3 kg |\n| Colour | Red |",
        ),
    ]);
}

#[test]
fn spans_cannot_multiply_a_page() {
    let html = format!(
        "<table><tr><th>a<th>b<tr><td>c<td rowspan=0 colspan=20>{}{}",
        "x".repeat(390),
        "<tr><td>y<td>z".repeat(2000)
    );
    let text = whole(&html).text;
    assert!(text.len() < 2 << 20 && text.ends_with("| (same as before) | z |"));
}

#[test]
fn roles_make_a_table_of_divisions() {
    assert_written(&[(
        "<div role=table><div role=row><div role=columnheader>Plan</div><div role=columnheader>Seats</div></div>\
         <div role=row><div role=cell>Team</div><div role=cell>10</div></div></div>",
        "| Plan | Seats |\n| --- | --- |\n| Team | 10 |",
    )]);
}

#[test]
fn the_parts_of_a_cell_stay_apart() {
    assert_written(&[(
        "<table><tr><th>Plan<th>Monthly<br>Price<tr><td><ul><li>mail<li>chat</ul><td>250<br>100\
         <tr><td><ol><li>Stop.<li>Drain</ol><td><pre>pump --off</pre></table>",
        "| Plan | Monthly Price |\n| --- | --- |\n| mail; chat | 250; 100 |\n| 1. Stop. 2. Drain | `pump --off` |",
    )]);
}

#[test]
fn a_listing_interrupts_a_table_and_the_header_comes_again() {
    assert_written(&[(
        "<table><tr><th>Call<th>Use<tr><td>a<td>one<tr><td>b<td><pre>b(\n  1)</pre><tr><td>c<td>three</table>",
        "| Call | Use |\n| --- | --- |\n| a | one |\n\nb\n\n```\nb(\n  1)\n```\n\n| Call | Use |\n| --- | --- |\n| c | three |",
    )]);
}
