//! What sort of page a page says it is, in its own address, its body's classes and its linked data.

use bitflags::bitflags;
use url::Url;

bitflags! {
    #[derive(Clone, Copy, Debug, Default)]
    pub struct Genres: u8 {
        const ARTICLE = 1;
        const PRODUCT = 1 << 1;
        const THREAD = 1 << 2;
        const LISTING = 1 << 3;
    }
}

impl Genres {
    /// From the address that the page was read at.
    pub fn of_address(url: &Url) -> Self {
        let words = url.as_str().split(['/', '.', '?']).skip(2);
        words
            .filter_map(|word| {
                Self::of_word(word.as_bytes()).or((word == "comments").then_some(Self::THREAD))
            })
            .collect()
    }

    /// From a word in an address or class name.
    pub fn of_word(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"article" | b"articles" | b"blog" | b"news" | b"post" | b"story" | b"docs" => Self::ARTICLE,
            b"product" | b"products" | b"p" | b"dp" | b"item" | b"itm" | b"pdp" | b"detail" => Self::PRODUCT,
            b"t" | b"thread" | b"threads" | b"topic" | b"forum" | b"forums" | b"viewtopic"
            | b"showthread" | b"questions" | b"discussion" | b"discussions" | b"bbs" | b"community" => {
                Self::THREAD
            }
            b"c" | b"category" | b"categories" | b"collection" | b"collections" | b"archive" | b"shop"
            | b"catalog" | b"search" | b"directory" | b"list" => Self::LISTING,
            _ => return None,
        })
    }

    /// From a schema.org or Open Graph type.
    pub fn of_type(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"Article" | b"NewsArticle" | b"TechArticle" | b"BlogPosting" | b"article" => Self::ARTICLE,
            b"Product" | b"ProductGroup" | b"product" | b"og:product" => Self::PRODUCT,
            b"DiscussionForumPosting" | b"QAPage" => Self::THREAD,
            b"ItemList" | b"CollectionPage" | b"product.group" => Self::LISTING,
            _ => return None,
        })
    }
}
