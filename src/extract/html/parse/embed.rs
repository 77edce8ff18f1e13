//! Tells figures from icons and trackers, and frames with content from advertisements and widgets.

use std::iter::once_with;

use crate::extract::html::attributes::{Attribute, Attributes};
use crate::extract::html::look::Look;
use crate::extract::html::names::Names;
use crate::extract::html::page::EmbedKind;

const ADDRESS_LIMIT: usize = 1000;
/// In pixels.
const SMALLEST_FIGURE: u32 = 100;
const THINNEST_FIGURE: u32 = 32;
const LOWEST_FRAME: u32 = 120;
/// Of the sizes on offer, the first that is this wide can be read and is still a small file.
const LEGIBLE_WIDTH: u32 = 700;
const BANNER_SIZES: [(u32, u32); 10] = [
    (300, 250),
    (336, 280),
    (300, 600),
    (160, 600),
    (120, 600),
    (970, 250),
    (240, 400),
    (728, 90),
    (468, 60),
    (320, 50),
];

/// An image's address, unless it is an ornament. `offered` is the last `<source>`'s set of addresses.
pub fn figure<'a>(attributes: &'a Attributes, offered: &'a [u8]) -> Option<&'a [u8]> {
    let is_lazy = attributes.has(Attribute::LazySource) || attributes.has(Attribute::LazySet);
    let (width, height) = size(attributes);
    let sides = || [width, height].into_iter().flatten();
    // A lazy image may have the size of its placeholder.
    let is_small = sides().any(|side| side < THINNEST_FIGURE && !(is_lazy && side <= 1))
        || sides().max().is_some_and(|side| (2..SMALLEST_FIGURE).contains(&side));
    if is_small || is_banner(width, height) {
        return None;
    }
    let sources = [Attribute::LazySource, Attribute::LazySet, Attribute::Source, Attribute::SourceSet];
    let own = sources.into_iter().map(|it| match it {
        Attribute::LazySet | Attribute::SourceSet => pick(attributes.get(it)),
        _ => attributes.get(it),
    });
    let candidates = own.chain(once_with(|| pick(offered)));
    let is_ornament = |name: &[u8]| {
        let mut names = Names::default();
        names.read(name);
        names.look.intersects(Look::ORNAMENT | Look::FILLER)
    };
    let is_figure = |address: &&[u8]| {
        let mut parts =
            address.split(|&byte| byte == b'?').next().unwrap_or_default().rsplit(|&byte| byte == b'/');
        let (file, folder) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        // A long name describes the picture, which may be of a logo or a button.
        is_address(address)
            && !(file.len() <= 32 && is_ornament(file))
            && !(folder.len() <= 16 && is_ornament(folder))
    };
    let alt = attributes.get(Attribute::Alt);
    candidates.map(<[u8]>::trim_ascii).find(is_figure).filter(|_| alt.len() > 20 || !is_ornament(alt))
}

/// Whether a link leads to the image in it at another size. Any other link makes it a teaser.
pub fn enlarges(target: &str) -> bool {
    let path = target.split(['?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    path.is_empty()
        || [".jpg", ".jpeg", ".png", ".gif", ".webp", ".svg", ".avif"].iter().any(|it| path.ends_with(it))
        || path.contains("attachment")
}

/// One address of a `srcset`.
fn pick(set: &[u8]) -> &[u8] {
    let mut address = &[][..];
    for word in set.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
        let is_descriptor = |it: &[u8]| matches!(it, [b'0'..=b'9', .., b'w' | b'x']) && it.len() <= 6;
        let mut parts = word.splitn(2, |&byte| byte == b',');
        match parts.next().filter(|it| is_descriptor(it)) {
            Some(width) if pixels(width).is_some_and(|it| it >= LEGIBLE_WIDTH) => break,
            Some(_) => address = parts.next().filter(|it| !it.is_empty()).unwrap_or(address),
            None => address = word.strip_suffix(b",").unwrap_or(word),
        }
    }
    address
}

/// What a frame shows, unless it is an advertisement, a tracker or a widget.
pub fn frame(attributes: &Attributes) -> Option<EmbedKind> {
    let (width, height) = size(attributes);
    let address = frame_address(attributes).unwrap_or_default();
    let place = address.split(|&byte| byte == b'?').next().unwrap_or_default();
    let names = [Attribute::Id, Attribute::Class, Attribute::Name].map(|it| attributes.get(it));
    // A longer title names the content, in any words.
    let title = Some(attributes.get(Attribute::Title)).filter(|it| it.len() <= 24).unwrap_or_default();
    let mut kind = EmbedKind::Page;
    for word in
        names.into_iter().chain([place, title]).flat_map(|it| it.split(|byte| !byte.is_ascii_alphabetic()))
    {
        match word.to_ascii_lowercase().as_slice() {
            b"ad" | b"ads" | b"adv" | b"advert" | b"advertisement" | b"adsystem" | b"adserver" | b"adfox"
            | b"aswift" | b"doubleclick" | b"googlesyndication" | b"googletagmanager" | b"safeframe"
            | b"criteo" | b"taboola" | b"outbrain" | b"pos" | b"cpro" | b"mediav" | b"banner"
            | b"sponsor" | b"promo" | b"pixel" | b"sync" | b"tracking" | b"tracker" | b"analytics"
            | b"captcha" | b"recaptcha" | b"hcaptcha" | b"turnstile" | b"consent" | b"cookie" | b"widget"
            | b"widgets" | b"plugins" | b"like" | b"likes" | b"share" | b"button" | b"follow"
            | b"comment" | b"comments" | b"disqus" | b"chat" | b"login" | b"signin" | b"newsletter"
            | b"subscribe" | b"signup" | b"form" | b"forms" | b"beehiiv" | b"sibforms" | b"donate"
            | b"stripe" | b"survey" | b"feedback" | b"weather" => return None,
            b"youtube" | b"vimeo" | b"player" | b"video" | b"videos" | b"videopress" | b"rutube"
            | b"youku" | b"bilibili" | b"dailymotion" | b"wistia" | b"loom" | b"spotify" | b"soundcloud"
            | b"bandcamp" | b"podcast" | b"podcasts" | b"acast" | b"giphy" | b"maps" | b"map" => {
                kind = EmbedKind::Player
            }
            _ => {}
        }
    }
    let is_small = width.is_some_and(|it| it < LOWEST_FRAME) || height.is_some_and(|it| it < LOWEST_FRAME);
    (!is_small && !is_banner(width, height)).then_some(kind)
}

pub fn frame_address(attributes: &Attributes) -> Option<&[u8]> {
    let sources = [Attribute::LazySource, Attribute::Source].map(|it| attributes.get(it).trim_ascii());
    sources.into_iter().find(|it| is_address(it))
}

fn is_address(text: &[u8]) -> bool {
    let is_inline = [&b"data:"[..], b"blob:", b"about:", b"javascript:", b"#", b"{"]
        .iter()
        .any(|it| text.starts_with(it));
    (2..=ADDRESS_LIMIT).contains(&text.len()) && !is_inline && text.iter().any(|byte| b"/.".contains(byte))
}

fn is_banner(width: Option<u32>, height: Option<u32>) -> bool {
    width.zip(height).is_some_and(|size| BANNER_SIZES.contains(&size))
}

fn size(attributes: &Attributes) -> (Option<u32>, Option<u32>) {
    let side = |property: &[u8], attribute| {
        let mut declarations = attributes.get(Attribute::Style).split(|&byte| byte == b';');
        let styled = declarations.find_map(|it| it.trim_ascii().strip_prefix(property));
        styled.and_then(pixels).or_else(|| pixels(attributes.get(attribute)))
    };
    (side(b"width:", Attribute::Width), side(b"height:", Attribute::Height))
}

fn pixels(length: &[u8]) -> Option<u32> {
    str::from_utf8(length).ok()?.trim().trim_end_matches(['p', 'x', 'w']).parse().ok()
}
