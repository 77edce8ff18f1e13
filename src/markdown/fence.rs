//! Where Markdown's fenced code blocks open and close, line by line.

/// The backticks or tildes that opened a code block.
#[derive(Clone, Copy)]
pub struct Fence<'a>(pub &'a str);

impl<'a> Fence<'a> {
    pub fn opened_by(line: &'a str) -> Option<Self> {
        let line = after_markers(line);
        let mark = line.chars().next().filter(|c| matches!(c, '`' | '~'))?;
        let info = line.trim_start_matches(mark);
        let marks = line.strip_suffix(info)?;
        (marks.len() >= 3 && (mark == '~' || !info.contains(mark))).then_some(Self(marks))
    }

    pub fn is_closed_by(self, line: &str) -> bool {
        let rest = unquoted(line).trim_end().strip_prefix(self.0);
        rest.is_some_and(|rest| rest.chars().all(|c| self.0.starts_with(c)))
    }

    /// The fence that is open after `line`, given the one that was open before it.
    pub fn after(open: Option<Self>, line: &'a str) -> Option<Self> {
        match open {
            Some(fence) => (!fence.is_closed_by(line)).then_some(fence),
            None => Self::opened_by(line),
        }
    }

    /// `text` with the code block that it leaves open, if any, closed.
    pub fn closed(text: String) -> String {
        match text.lines().fold(None, Fence::after) {
            Some(Fence(marks)) => format!("{text}\n{marks}"),
            None => text,
        }
    }
}

pub fn unquoted(line: &str) -> &str {
    line.trim_start_matches([' ', '\t', '>'])
}

/// A line without the marks of all the quotes, list items and definitions that it is in or opens.
pub fn after_markers(line: &str) -> &str {
    let mut line = unquoted(line);
    while let Some(rest) = after_list_marker(line).or_else(|| line.strip_prefix(": ")) {
        line = unquoted(rest);
    }
    line
}

pub fn after_list_marker(line: &str) -> Option<&str> {
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let rest = match line.len() - after_number.len() {
        0 => line.strip_prefix(['-', '*', '+', '•']),
        1..=3 => after_number.strip_prefix(['.', ')']),
        _ => None,
    };
    rest?.strip_prefix(' ')
}
