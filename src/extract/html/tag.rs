//! HTML elements, grouped by how extraction treats them.

/// Declares an enum together with the names that its variants have in HTML.
macro_rules! named_enum {
    (#[$derive:meta] pub enum $enum:ident { $($(#[$note:meta])* $variant:ident $(= $names:pat)?,)* }) => {
        #[$derive]
        pub enum $enum { $($(#[$note])* $variant,)* }

        impl $enum {
            pub const COUNT: usize = [$(Self::$variant),*].len();

            pub fn named(name: &[u8]) -> Option<Self> {
                match name {
                    $($($names => Some(Self::$variant),)?)*
                    _ => None,
                }
            }
        }
    };
}
pub(super) use named_enum;
named_enum! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub enum Tag {
        /// Any element with no meaning here, custom ones included.
        #[default]
        Inline,
        Link = b"a",
        Bold = b"b" | b"strong",
        Code = b"code" | b"kbd" | b"samp",
        Superscript = b"sup",
        Subscript = b"sub",
        Small = b"small",
        Struck = b"del" | b"s" | b"strike",
        Time = b"time",
        Button = b"button",
        Label = b"label",
        Select = b"select" | b"datalist",
        Svg = b"svg",
        Math = b"math" | b"mml:math" | b"m:math",
        Annotation = b"annotation" | b"mml:annotation" | b"m:annotation",
        Template = b"template",
        /// Its content is a fallback or a gloss that is not part of the running text.
        Unseen = b"video" | b"audio" | b"canvas" | b"rt" | b"rp" | b"annotation-xml",

        Break = b"br",
        Rule = b"hr",
        Image = b"img",
        Source = b"source",
        /// Shows another file, and has no content of its own.
        Embed = b"embed" | b"frame",
        Input = b"input",
        Meta = b"meta",
        Relation = b"link",
        Base = b"base",
        /// Has no effect: `html`, `head`, and elements with neither content nor meaning.
        Ignored = b"html" | b"head" | b"area" | b"col" | b"colgroup" | b"param" | b"track" | b"wbr" | b"basefont",
        Body = b"body",

        Script = b"script",
        Title = b"title",
        TextArea = b"textarea",
        Style = b"style" | b"noembed",
        Frame = b"iframe",

        Division = b"div" | b"center" | b"address" | b"fieldset" | b"legend" | b"hgroup",
        Section = b"section",
        Article = b"article",
        Main = b"main",
        Nav = b"nav",
        Aside = b"aside",
        Header = b"header",
        Footer = b"footer",
        Form = b"form" | b"search",
        Dialog = b"dialog",
        NoScript = b"noscript" | b"noframes",
        Figure = b"figure",
        FigureCaption = b"figcaption",
        Details = b"details",
        Summary = b"summary",
        Paragraph = b"p",
        Heading = [b'h', b'1'..=b'6'],
        Preformatted = b"pre" | b"listing" | b"xmp",
        Quote = b"blockquote",
        List = b"ul" | b"menu" | b"dir",
        OrderedList = b"ol",
        Item = b"li",
        Definitions = b"dl",
        Term = b"dt",
        Definition = b"dd",
        Table = b"table",
        Caption = b"caption",
        RowGroup = b"thead" | b"tbody" | b"tfoot",
        Row = b"tr",
        Cell = b"td",
        HeaderCell = b"th",
    }
}

impl Tag {
    pub fn is_block(self) -> bool {
        self as u8 >= Self::Division as u8
    }

    pub fn is_cell(self) -> bool {
        matches!(self, Self::Cell | Self::HeaderCell)
    }

    pub fn is_table_part(self) -> bool {
        self as u8 > Self::Table as u8
    }

    /// Whether it structures running text, as opposed to dividing the page into areas.
    pub fn is_prose(self) -> bool {
        self as u8 >= Self::Details as u8 && !self.is_cell()
    }

    /// Whether tags inside it leave the elements outside it alone.
    pub fn bounds_scope(self) -> bool {
        self.is_cell() || matches!(self, Self::Table | Self::Caption | Self::Template)
    }
}
