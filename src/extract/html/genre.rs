//! What sort of page a page says it is, in its own address, its body's classes and its linked data.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Genre {
    Article,
    Product,
    Thread,
    Listing,
}

impl Genre {
    pub const ALL: [Self; 4] = [Self::Article, Self::Product, Self::Thread, Self::Listing];

    /// From a word in an address or class name.
    pub fn of_word(word: &[u8]) -> Option<Self> {
        Some(match word {
            b"article" | b"articles" | b"blog" | b"news" | b"post" | b"story" | b"docs" => Self::Article,
            b"product" | b"products" | b"p" | b"dp" | b"item" | b"itm" | b"pdp" | b"detail" => Self::Product,
            b"t" | b"thread" | b"threads" | b"topic" | b"forum" | b"forums" | b"viewtopic"
            | b"showthread" | b"questions" | b"discussion" | b"discussions" | b"bbs" | b"community" => {
                Self::Thread
            }
            b"c" | b"category" | b"categories" | b"collection" | b"collections" | b"archive" | b"shop"
            | b"catalog" | b"search" | b"directory" | b"list" => Self::Listing,
            _ => return None,
        })
    }

    /// From a schema.org or Open Graph type.
    pub fn of_type(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"Article" | b"NewsArticle" | b"TechArticle" | b"BlogPosting" | b"article" => Self::Article,
            b"Product" | b"ProductGroup" | b"product" | b"og:product" => Self::Product,
            b"DiscussionForumPosting" | b"QAPage" => Self::Thread,
            b"ItemList" | b"CollectionPage" | b"product.group" => Self::Listing,
            _ => return None,
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Genres(u8);

impl Genres {
    pub fn has(self, genre: Genre) -> bool {
        self.0 & (1 << genre as u8) != 0
    }
}

impl Extend<Genre> for Genres {
    fn extend<T: IntoIterator<Item = Genre>>(&mut self, genres: T) {
        self.0 = genres.into_iter().fold(self.0, |bits, genre| bits | 1 << genre as u8);
    }
}
