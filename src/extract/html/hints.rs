//! What an element's tag, role, class names and id suggest about its purpose.
//!
//! Hints are evidence for the classifier, which learns how far to trust each one.

use bitflags::bitflags;

use super::tag::Tag;

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Hints: u32 {
        const MAIN = 1;
        const ARTICLE = 1 << 1;
        const NAV = 1 << 2;
        const ASIDE = 1 << 3;
        const HEADER = 1 << 4;
        const FOOTER = 1 << 5;
        const FORM = 1 << 6;
        const CONTROL = 1 << 7;
        const NO_SCRIPT = 1 << 8;
        const CAPTION = 1 << 9;
        const CONTENT = 1 << 10;
        const POST = 1 << 11;
        const TEXT = 1 << 12;
        const MENU = 1 << 13;
        const SIDEBAR = 1 << 14;
        const COMMENT = 1 << 15;
        const THREAD = 1 << 16;
        const RELATED = 1 << 17;
        const SHARE = 1 << 18;
        const PROMOTION = 1 << 19;
        const OVERLAY = 1 << 20;
        const AUTHOR = 1 << 21;
        const META = 1 << 22;
        const TITLE = 1 << 23;
        const CARD = 1 << 24;
        const PRODUCT = 1 << 25;
        const COLLAPSIBLE = 1 << 26;
        const REVIEW = 1 << 27;
        const SLIDER = 1 << 28;
        const INDEX = 1 << 29;
        const MUTED = 1 << 30;
        const QUOTE = 1 << 31;
    }
}

impl Hints {
    pub const COUNT: usize = u32::BITS as usize;

    pub fn of_tag(tag: Tag) -> Self {
        match tag {
            Tag::Main => Self::MAIN,
            Tag::Article => Self::ARTICLE,
            Tag::Nav => Self::NAV,
            Tag::Aside => Self::ASIDE,
            Tag::Header => Self::HEADER,
            Tag::Footer => Self::FOOTER,
            Tag::Form => Self::FORM,
            Tag::Button | Tag::Label => Self::CONTROL,
            Tag::NoScript => Self::NO_SCRIPT,
            Tag::Figure | Tag::FigureCaption => Self::CAPTION,
            Tag::Dialog => Self::OVERLAY,
            Tag::Details => Self::COLLAPSIBLE,
            Tag::Time => Self::META,
            Tag::Quote => Self::QUOTE,
            _ => Self::empty(),
        }
    }

    pub fn of_role(role: &[u8]) -> Self {
        match role {
            b"main" => Self::MAIN,
            b"article" => Self::ARTICLE,
            b"navigation" | b"menu" | b"menubar" => Self::NAV,
            b"complementary" => Self::ASIDE,
            b"banner" => Self::HEADER,
            b"contentinfo" => Self::FOOTER,
            b"search" | b"form" => Self::FORM,
            b"button" | b"tab" | b"option" => Self::CONTROL,
            b"dialog" | b"alertdialog" | b"tooltip" => Self::OVERLAY,
            b"tabpanel" => Self::COLLAPSIBLE,
            _ => Self::empty(),
        }
    }

    pub fn of_word(word: &[u8]) -> Self {
        match word.strip_suffix(b"s").unwrap_or(word) {
            b"main" | b"primary" | b"content" | b"maincontent" => Self::CONTENT,
            b"article" | b"post" | b"entry" | b"story" | b"blog" | b"hentry" | b"new" => Self::POST,
            b"body" | b"rich" | b"richtext" | b"prose" | b"markdown" | b"wysiwyg" | b"editor" | b"rte"
            | b"description" | b"desc" | b"detail" | b"postbody" | b"cooked" | b"paragraph" | b"intro"
            | b"doc" | b"articlebody" | b"postcontent" => Self::TEXT,
            b"nav" | b"navbar" | b"navigation" | b"menu" | b"submenu" | b"megamenu" | b"dropdown"
            | b"breadcrumb" | b"crumb" | b"pagination" | b"pager" | b"toolbar" | b"topbar" | b"skip"
            | b"prev" | b"previou" | b"navheader" | b"navfooter" => Self::MENU,
            b"sidebar" | b"side" | b"aside" | b"rail" | b"secondary" | b"sidenav" => Self::SIDEBAR,
            b"header" | b"masthead" | b"head" => Self::HEADER,
            b"footer" | b"foot" | b"copyright" | b"colophon" => Self::FOOTER,
            b"form" | b"search" | b"filter" | b"facet" | b"login" | b"sort" | b"respond" => Self::FORM,
            b"btn" | b"button" | b"action" | b"control" | b"vote" | b"reaction" => Self::CONTROL,
            b"caption" | b"credit" | b"figure" | b"photo" | b"gallery" | b"video" => Self::CAPTION,
            b"comment" | b"commentlist" | b"disqu" | b"cmt" => Self::COMMENT,
            b"thread" | b"topic" | b"forum" | b"message" | b"reply" | b"replie" | b"answer"
            | b"discussion" | b"postbit" | b"postlist" | b"comtr" => Self::THREAD,
            b"related" | b"recommended" | b"recommend" | b"recommendation" | b"popular" | b"recent"
            | b"trending" | b"more" | b"latest" | b"similar" | b"hot" | b"upsell" | b"suggested"
            | b"relatedpost" | b"outbrain" | b"taboola" | b"recirc" => Self::RELATED,
            b"share" | b"sharing" | b"social" | b"follow" | b"sharedaddy" | b"like" => Self::SHARE,
            b"ad" | b"advert" | b"advertisement" | b"sponsor" | b"sponsored" | b"promo" | b"cta"
            | b"newsletter" | b"subscribe" | b"subscription" | b"signup" | b"banner" => Self::PROMOTION,
            b"cookie" | b"consent" | b"gdpr" | b"modal" | b"popup" | b"dialog" | b"drawer" | b"onetrust"
            | b"cky" | b"cmplz" | b"offcanva" | b"popover" => Self::OVERLAY,
            b"author" | b"byline" | b"username" | b"user" | b"poster" | b"creator" | b"bio" | b"hnuser"
            | b"nickname" | b"authi" | b"postauthor" | b"bigusername" => Self::AUTHOR,
            b"meta" | b"date" | b"time" | b"timestamp" | b"tag" | b"stat" | b"count" | b"published"
            | b"signature" | b"disclaimer" | b"disclosure" | b"badge" => Self::META,
            b"title" | b"headline" | b"heading" | b"hero" | b"subtitle" => Self::TITLE,
            b"card" | b"teaser" | b"tile" | b"excerpt" | b"thumb" | b"thumbnail" | b"result" => Self::CARD,
            b"product" | b"price" | b"spec" | b"specification" | b"feature" => Self::PRODUCT,
            b"accordion" | b"collapse" | b"collapsed" | b"collapsible" | b"tab" | b"tabpanel" | b"pane"
            | b"tabbed" | b"tabcontent" | b"faq" | b"spoiler" | b"expandable" => Self::COLLAPSIBLE,
            b"review" | b"testimonial" | b"rating" => Self::REVIEW,
            b"slider" | b"slide" | b"carousel" | b"swiper" | b"slick" | b"marquee" => Self::SLIDER,
            b"toc" | b"toctree" | b"reference" | b"footnote" | b"reflist" | b"navbox" => Self::INDEX,
            b"quote" | b"blockquote" | b"tweet" => Self::QUOTE,
            _ => Self::empty(),
        }
    }

    /// Links to a member's page name an author even where no class does.
    pub fn of_link(target: &[u8]) -> Self {
        let is_profile = target.split(|&byte| byte == b'/').take(6).any(|segment| {
            matches!(
                segment,
                b"u" | b"user" | b"users" | b"member" | b"members" | b"profile" | b"author" | b"people"
            ) || [
                &b"member.php"[..],
                b"memberlist.php",
                b"profile.php",
                b"space-uid",
                b"user?",
                b"home.php?mod=space&uid",
            ]
            .iter()
            .any(|start| segment.starts_with(start))
        });
        if is_profile { Self::AUTHOR } else { Self::empty() }
    }
}
