//! HTML elements, grouped by how extraction treats them.

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Tag {
    /// Any element with no meaning here, custom ones included.
    #[default]
    Inline,
    Link,
    Bold,
    Code,
    Superscript,
    Time,
    Button,
    Label,
    Select,
    Svg,
    Math,
    Annotation,
    Template,
    /// Its content is a fallback or a gloss that is not part of the running text.
    Unseen,

    Break,
    Rule,
    Image,
    Input,
    Meta,
    Relation,
    Base,
    /// Has no effect: `html`, `head`, and elements with neither content nor meaning.
    Ignored,
    Body,

    Script,
    Title,
    TextArea,
    Style,
    Frame,

    Division,
    Section,
    Article,
    Main,
    Nav,
    Aside,
    Header,
    Footer,
    Form,
    Dialog,
    NoScript,
    Figure,
    FigureCaption,
    Details,
    Summary,
    Paragraph,
    Heading,
    Preformatted,
    Quote,
    List,
    OrderedList,
    Item,
    Definitions,
    Term,
    Definition,
    Table,
    Caption,
    RowGroup,
    Row,
    Cell,
    HeaderCell,
}

impl Tag {
    pub const COUNT: usize = Self::HeaderCell as usize + 1;

    pub fn named(name: &[u8]) -> Self {
        match name {
            b"a" => Self::Link,
            b"b" | b"strong" => Self::Bold,
            b"code" | b"kbd" | b"samp" => Self::Code,
            b"sup" => Self::Superscript,
            b"time" => Self::Time,
            b"button" => Self::Button,
            b"label" => Self::Label,
            b"select" | b"datalist" => Self::Select,
            b"svg" => Self::Svg,
            b"math" => Self::Math,
            b"annotation" => Self::Annotation,
            b"template" => Self::Template,
            b"video" | b"audio" | b"canvas" | b"rt" | b"rp" | b"annotation-xml" => Self::Unseen,
            b"br" => Self::Break,
            b"hr" => Self::Rule,
            b"img" => Self::Image,
            b"input" => Self::Input,
            b"meta" => Self::Meta,
            b"link" => Self::Relation,
            b"base" => Self::Base,
            b"html" | b"head" | b"area" | b"col" | b"colgroup" | b"embed" | b"frame" | b"param"
            | b"source" | b"track" | b"wbr" | b"basefont" => Self::Ignored,
            b"body" => Self::Body,
            b"script" => Self::Script,
            b"title" => Self::Title,
            b"textarea" => Self::TextArea,
            b"style" | b"noembed" => Self::Style,
            b"iframe" => Self::Frame,
            b"div" | b"center" | b"address" | b"fieldset" | b"legend" | b"hgroup" => Self::Division,
            b"section" => Self::Section,
            b"article" => Self::Article,
            b"main" => Self::Main,
            b"nav" => Self::Nav,
            b"aside" => Self::Aside,
            b"header" => Self::Header,
            b"footer" => Self::Footer,
            b"form" | b"search" => Self::Form,
            b"dialog" => Self::Dialog,
            b"noscript" | b"noframes" => Self::NoScript,
            b"figure" => Self::Figure,
            b"figcaption" => Self::FigureCaption,
            b"details" => Self::Details,
            b"summary" => Self::Summary,
            b"p" => Self::Paragraph,
            [b'h', b'1'..=b'6'] => Self::Heading,
            b"pre" | b"listing" | b"xmp" => Self::Preformatted,
            b"blockquote" => Self::Quote,
            b"ul" | b"menu" | b"dir" => Self::List,
            b"ol" => Self::OrderedList,
            b"li" => Self::Item,
            b"dl" => Self::Definitions,
            b"dt" => Self::Term,
            b"dd" => Self::Definition,
            b"table" => Self::Table,
            b"caption" => Self::Caption,
            b"thead" | b"tbody" | b"tfoot" => Self::RowGroup,
            b"tr" => Self::Row,
            b"td" => Self::Cell,
            b"th" => Self::HeaderCell,
            _ => Self::Inline,
        }
    }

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
