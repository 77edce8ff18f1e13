//! Jupyter notebooks.

use serde_json::{Value, json};

use super::{assert_text, read};
use crate::extract::document::Unreadable;

fn notebook(cells: Value) -> String {
    json!({ "cells": cells, "metadata": { "kernelspec": { "name": "ir", "language": "R" } }, "nbformat": 4 })
        .to_string()
}

#[test]
fn cells_and_text_outputs_come_and_pictures_do_not() {
    let picture = "iVBORw0KGgo".repeat(50);
    let file = notebook(json!([
        { "cell_type": "markdown", "source": ["# Приливы\n", format!("![chart](data:image/png;base64,{picture})")] },
        { "cell_type": "code", "source": "plot(x)\r\nstop()", "outputs": [
            { "output_type": "stream", "text": ["10%\r"] },
            { "output_type": "stream", "text": ["100%\n", "```\n"] },
            { "output_type": "display_data", "data": { "image/png": picture, "text/plain": ["<Figure>"] } },
            { "output_type": "execute_result", "data": { "text/plain": "6.7", "application/json": { "a": 1 } } },
            { "output_type": "error", "ename": "Halt", "evalue": "no", "traceback": ["\u{1b}[0;31mline 2\u{1b}[0m"] },
        ] },
        { "cell_type": "code", "source": [], "outputs": [] },
    ]));
    for content_type in ["", "text/plain", "application/json", "text/html"] {
        assert_text(
            content_type,
            &file,
            "# Приливы\n![chart](data:image/png;base64,…)\n\n```r\nplot(x)\nstop()\n```\n\nOutput:\n\n````\n100%\n```\n````\n\n\
             Output: an image, which is left out.\n\nOutput:\n\n```\n6.7\n```\n\nError:\n\n```\nHalt: no\nline 2\n```",
        );
    }
    assert_eq!(read("", &file).unwrap().title, "Приливы");
    assert!(matches!(read("", &file.as_bytes()[..300]), Err(Unreadable::Damaged(_))));
}

#[test]
fn an_old_notebook_is_read_and_other_json_stays_as_it_is() {
    let cells = json!([
        { "cell_type": "heading", "level": 2, "source": ["潮汐"] },
        { "cell_type": "code", "language": "python", "input": ["1 + 1"], "outputs": [{ "output_type": "pyout", "text": ["2"] }] },
    ]);
    let old = json!({ "nbformat": 3, "worksheets": [{ "cells": cells }] });
    assert_text("", old.to_string(), "## 潮汐\n\n```python\n1 + 1\n```\n\nOutput:\n\n```\n2\n```");
    for other in [r#"{"dependencies": {"nbformat": "5"}}"#, r#"{"cells": [{"cell_type": "T cell"}]}"#] {
        assert_text("", other, other);
    }
}
