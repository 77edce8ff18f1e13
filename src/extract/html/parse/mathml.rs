//! Writes MathML as TeX, since its symbols alone state something else: ¾ would read as 34.

use crate::extract::html::attributes::{Attribute, Attributes};

/// Deeper elements are read as part of their parent. Each level copies the text below it.
const DEPTH_LIMIT: usize = 32;
const SOURCE_LIMIT: usize = 16 * 1024;

#[derive(Debug, Default)]
pub struct MathMl {
    /// Outermost first, without the `<math>` element.
    open: Vec<Part>,
    tex: String,
    too_deep: usize,
    bytes: usize,
}

#[derive(Debug)]
struct Part {
    name: String,
    text: Vec<u8>,
    children: Vec<String>,
    /// The brackets of `mfenced`.
    fences: [String; 2],
    has_no_bar: bool,
}

impl MathMl {
    pub fn open(&mut self, name: &[u8], attributes: &Attributes) {
        self.bytes += 4;
        if self.open.len() >= DEPTH_LIMIT || self.bytes > SOURCE_LIMIT || self.too_deep > 0 {
            self.too_deep += 1;
            return;
        }
        let name = String::from_utf8_lossy(name.rsplit(|&byte| byte == b':').next().unwrap_or(name)).into();
        let fences = [(Attribute::Open, "("), (Attribute::Close, ")")].map(|(attribute, usual)| {
            if attributes.has(attribute) {
                attributes.text(attribute).chars().take(1).collect()
            } else {
                usual.into()
            }
        });
        let has_no_bar = matches!(attributes.get(Attribute::Thickness), b"0" | b"0pt" | b"0px" | b"0em");
        self.open.push(Part { name, text: Vec::new(), children: Vec::new(), fences, has_no_bar });
    }

    pub fn push(&mut self, piece: &[u8]) {
        self.bytes += piece.trim_ascii().len();
        match self.open.last_mut() {
            _ if self.bytes > SOURCE_LIMIT => {}
            Some(part) if part.text.len() < SOURCE_LIMIT => part.text.extend(piece.iter().take(SOURCE_LIMIT)),
            Some(_) => {}
            None => append(&mut self.tex, String::from_utf8_lossy(piece).trim()),
        }
    }

    pub fn close(&mut self) {
        if self.too_deep > 0 {
            self.too_deep -= 1;
        } else if let Some(part) = self.open.pop() {
            let tex = part.into_tex();
            match self.open.last_mut() {
                Some(parent) => parent.children.push(tex),
                None => append(&mut self.tex, &tex),
            }
        }
    }

    pub fn into_tex(self) -> String {
        if self.bytes > SOURCE_LIMIT { self.tex + "…" } else { self.tex }
    }
}

impl Part {
    fn into_tex(self) -> String {
        let Self { name, text, children, fences: [open, close], has_no_bar } = self;
        // The invisible operators for application, product and separation.
        let mut row = String::from_utf8_lossy(&text)
            .replace(['\u{2061}', '\u{2062}', '\u{2063}'], "")
            .trim()
            .to_owned();
        if matches!(row.as_str(), "{" | "}" | "%" | "$" | "&" | "#") {
            row.insert(0, '\\');
        }
        children.iter().for_each(|child| append(&mut row, child));
        match (name.as_str(), children.as_slice()) {
            ("mfrac", [top, bottom]) if has_no_bar => format!("{{{top} \\atop {bottom}}}"),
            ("mfrac", [top, bottom]) => format!("\\frac{{{top}}}{{{bottom}}}"),
            ("msqrt", _) => format!("\\sqrt{{{row}}}"),
            ("mroot", [base, index]) => format!("\\sqrt[{index}]{{{base}}}"),
            ("mover", [base, mark]) if let Some(accent) = accent(mark) => format!("\\{accent}{{{base}}}"),
            ("msup" | "mover", [base, above]) => format!("{}^{}", nucleus(base), group(above)),
            ("msub" | "munder", [base, below]) => format!("{}_{}", nucleus(base), group(below)),
            ("msubsup" | "munderover", [base, below, above]) => {
                format!("{}_{}^{}", nucleus(base), group(below), group(above))
            }
            ("mmultiscripts", [base, scripts @ ..]) => {
                let pairs = |scripts: &[String]| -> String {
                    let signed = ['_', '^'].into_iter().cycle().zip(scripts).filter(|(_, it)| !it.is_empty());
                    signed.map(|(sign, script)| format!("{sign}{{{script}}}")).collect()
                };
                let mut sides = scripts.split(|it| it == "{}").map(pairs);
                let after = sides.next().unwrap_or_default();
                format!(
                    "{}{base}{after}",
                    sides.next().map(|before| format!("{{}}{before}")).unwrap_or_default()
                )
            }
            ("mprescripts", _) => "{}".into(),
            ("mfenced", _) => format!("{open}{}{close}", children.join(",")),
            ("mtable", _) => format!("\\begin{{matrix}}{}\\end{{matrix}}", children.join(" \\\\ ")),
            ("mtr" | "mlabeledtr", _) => children.join(" & "),
            ("mtext", _) if row.contains(char::is_alphabetic) => format!("\\text{{{row}}}"),
            ("mi" | "mo", _) if row.len() > 1 && row.bytes().all(|it| it.is_ascii_alphabetic()) => {
                format!(" {row} ")
            }
            ("mspace", _) => " ".into(),
            ("mphantom" | "annotation", _) => String::new(),
            ("semantics" | "maction", [shown, ..]) => shown.clone(),
            _ => row,
        }
    }
}

fn append(row: &mut String, next: &str) {
    if row.ends_with(|it: char| it.is_ascii_digit()) && next.starts_with(|it: char| it.is_ascii_digit()) {
        row.push(' ');
    }
    row.push_str(next);
}

fn accent(mark: &str) -> Option<&'static str> {
    Some(match mark {
        "¯" | "‾" | "―" | "_" | "ˉ" => "overline",
        "^" | "ˆ" => "hat",
        "~" | "˜" => "tilde",
        "→" | "\u{20d7}" => "vec",
        "˙" | "." => "dot",
        "¨" => "ddot",
        _ => return None,
    })
}

fn nucleus(base: &str) -> String {
    let base = base.trim();
    if base.ends_with(')')
        || base.chars().count() == 1
        || (!base.is_empty() && base.chars().all(char::is_alphanumeric))
    {
        base.into()
    } else {
        format!("{{{base}}}")
    }
}

fn group(script: &str) -> String {
    let script = script.trim();
    if script.chars().count() == 1 { script.into() } else { format!("{{{script}}}") }
}
