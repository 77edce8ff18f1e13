//! How an element is drawn, as far as its class names and inline style tell without the style sheets.

use bitflags::bitflags;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Look: u32 {
        const STRUCK = 1;
        const PRICE = 1 << 1;
        /// With `PRICE`, it names a price that no longer holds.
        const FORMER = 1 << 2;
        const CENTS = 1 << 3;
        const RAISED = 1 << 4;
        const LOWERED = 1 << 5;
        /// A footnote's mark or its text.
        const NOTE = 1 << 6;
        /// It has a box or a margin of its own, so it does not touch its neighbours.
        const BOXED = 1 << 7;
        const BLOCK = 1 << 8;
        /// It gives each child a box, as a flex container does.
        const SPREADS = 1 << 9;
        const KEEPS_LINES = 1 << 10;
        /// It keeps its lines and does not wrap them, which prose never asks for.
        const UNWRAPPED = 1 << 11;
        const COLLAPSES = 1 << 12;
        /// A highlighter's or an editor's container for lines of code.
        const LISTING = 1 << 13;
        /// It may be a listing, or a wrapper around one.
        const CODE = 1 << 14;
        const CODE_WORD = 1 << 15;
        const MONOSPACE = 1 << 16;
        const LANGUAGE = 1 << 17;
        /// One line of a listing.
        const LINE = 1 << 18;
        const GUTTER = 1 << 19;
        const LINE_WORD = 1 << 20;
        const NUMBER_WORD = 1 << 21;
        /// Only screen readers give its text.
        const SPOKEN = 1 << 22;
        /// The glyphs of a formula, in an order that suits only the eye.
        const GLYPHS = 1 << 23;
        const FORMULA = 1 << 24;
        /// An icon, an avatar, a logo or the like.
        const ORNAMENT = 1 << 25;
        /// In a file's name, a spacer or a stand-in. An element of that name may still hold a figure.
        const FILLER = 1 << 26;
    }
}

impl Look {
    /// From one word of a name, in lower case.
    pub fn of_word(word: &[u8]) -> Self {
        match word {
            b"price" | b"prices" | b"cost" | b"money" => Self::PRICE,
            b"old" | b"was" | b"original" | b"orig" | b"origin" | b"compare" | b"before" | b"previous"
            | b"prev" | b"market" | b"del" | b"former" => Self::FORMER,
            b"oldprice" | b"wasprice" | b"rrp" | b"msrp" | b"strike" | b"striked" | b"struck"
            | b"crossed" | b"through" | b"slashed" => Self::PRICE | Self::FORMER,
            b"strikethrough" | b"linethrough" | b"strikeout" => Self::STRUCK,
            b"cent" | b"cents" | b"fraction" | b"decimal" | b"decimals" | b"penny" | b"pence"
            | b"kopecks" | b"kop" => Self::CENTS,
            b"sup" | b"superscript" => Self::RAISED,
            b"subscript" => Self::LOWERED,
            b"footnote" | b"sidenote" | b"marginnote" | b"noteref" | b"fnref" | b"endnote" => Self::NOTE,
            b"code" | b"codeblock" | b"snippet" | b"highlight" | b"hljs" | b"syntax" => Self::CODE_WORD,
            b"ln" | b"lineno" | b"linenum" | b"linenumber" | b"gutter" | b"numbering" => Self::GUTTER,
            b"line" => Self::LINE_WORD,
            b"number" | b"numbers" | b"num" | b"no" | b"index" => Self::NUMBER_WORD,
            b"icon" | b"icons" | b"ico" | b"favicon" | b"avatar" | b"avatars" | b"gravatar" | b"userpic"
            | b"logo" | b"logos" | b"emoji" | b"emoticon" | b"emoticons" | b"smiley" | b"smilie"
            | b"smilies" | b"smiles" | b"badge" | b"divider" | b"qrcode" | b"headshot" => Self::ORNAMENT,
            b"spacer" | b"blank" | b"pixel" | b"beacon" | b"tracking" | b"spinner" | b"loader"
            | b"loading" | b"placeholder" | b"sprite" | b"separator" | b"button" | b"buttons" | b"btn"
            | b"transparent" => Self::FILLER,
            _ => Self::empty(),
        }
    }

    /// From one whole class name.
    pub fn of_class(name: &[u8], is_first: bool) -> Self {
        match name {
            b"line-through"
            | b"text-decoration-line-through"
            | b"strike-through"
            | b"strike"
            | b"ql-strike"
            | b"text-strike"
            | b"a-text-strike" => Self::STRUCK,
            b"align-super" => Self::RAISED,
            b"align-sub" => Self::LOWERED,
            b"block" | b"d-block" => Self::BLOCK,
            b"inline-block" | b"d-inline-block" => Self::BOXED,
            b"flex" | b"inline-flex" | b"grid" | b"d-flex" => Self::SPREADS,
            b"whitespace-pre" => Self::KEEPS_LINES | Self::UNWRAPPED,
            b"whitespace-pre-wrap" | b"whitespace-pre-line" => Self::KEEPS_LINES,
            b"whitespace-normal" => Self::COLLAPSES,
            b"font-mono" | b"font-monospace" | b"monospace" => Self::MONOSPACE,
            b"CodeMirror-code"
            | b"cm-content"
            | b"view-lines"
            | b"ace_text-layer"
            | b"syntaxhighlighter"
            | b"crayon-pre"
            | b"urvanov-syntax-highlighter-pre"
            | b"react-code-lines"
            | b"w3-code"
            | b"dp-highlighter"
            | b"js-file-line-container"
            | b"hljs-ln"
            | b"prism-code"
            | b"enlighter" => Self::LISTING,
            b"code" | b"codeblock" | b"code-block" | b"codeBlock" | b"codebox" | b"blockcode"
            | b"code-snippet" | b"hljs" | b"sourcecode" | b"cnblogs_code" | b"fragment"
            | b"programlisting" | b"terminal" | b"codecolorer" => Self::CODE,
            // Some highlighters call a comment "comment line".
            b"line" if is_first => Self::LINE,
            b"code-line"
            | b"token-line"
            | b"cm-line"
            | b"ec-line"
            | b"view-line"
            | b"ace_line"
            | b"crayon-line"
            | b"CodeMirror-line"
            | b"code-snippet_outer"
            | b"react-file-line"
            | b"giallo-l" => Self::LINE,
            b"select-none" | b"user-select-none" => Self::GUTTER,
            b"sr-only" | b"visually-hidden" | b"visuallyhidden" | b"screen-reader-text" | b"v-visible-sr" => {
                Self::SPOKEN
            }
            b"katex-html" | b"mjx-math" => Self::GLYPHS,
            [b'm' | b'p', b'l' | b'r' | b'x' | b's' | b'e', b'-', b'1'..=b'9', ..] => Self::BOXED,
            _ if name.starts_with(b"mwe-math") => Self::FORMULA,
            _ if [&b"lang"[..], b"brush:", b"sp-"].iter().any(|it| name.starts_with(it)) => Self::LANGUAGE,
            _ => Self::empty(),
        }
    }

    /// From a style's declarations, each of which `visit` also gets, in lower case.
    pub fn of_declarations(style: &[u8], mut visit: impl FnMut(&[u8], &[u8])) -> Self {
        let mut look = Self::empty();
        for declaration in style.to_ascii_lowercase().split(|&byte| byte == b';') {
            let mut parts = declaration.split(|&byte| byte == b':' || byte == b'!').map(<[u8]>::trim_ascii);
            if let (Some(property), Some(value)) = (parts.next(), parts.next()) {
                look |= Self::of_style(property, value);
                visit(property, value);
            }
        }
        look
    }

    fn of_style(property: &[u8], value: &[u8]) -> Self {
        let says = |word: &[u8]| value.windows(word.len()).any(|it| it == word);
        match (property, value) {
            (b"text-decoration" | b"text-decoration-line", _) if says(b"line-through") => Self::STRUCK,
            (b"vertical-align", b"super") => Self::RAISED,
            (b"vertical-align", b"sub") => Self::LOWERED,
            (b"display", b"block") => Self::BLOCK,
            (b"display", b"inline-block" | b"table-cell") => Self::BOXED,
            (b"display", b"flex" | b"inline-flex" | b"grid") => Self::SPREADS,
            (
                b"margin-left" | b"margin-right" | b"padding-left" | b"padding-right",
                [b'1'..=b'9' | b'.', ..] | [b'0', b'.', ..],
            ) => Self::BOXED,
            (b"white-space", b"pre") => Self::KEEPS_LINES | Self::UNWRAPPED,
            (b"white-space", b"pre-wrap" | b"pre-line" | b"break-spaces") => Self::KEEPS_LINES,
            (b"white-space", b"normal" | b"nowrap") => Self::COLLAPSES,
            (b"font-family", _) if says(b"mono") || says(b"courier") || says(b"consolas") => Self::MONOSPACE,
            (b"user-select" | b"-webkit-user-select", b"none") => Self::GUTTER,
            _ => Self::empty(),
        }
    }
}
