//! Elements that hold one fact about a post or a card: its author, date, score or address.

use bitflags::bitflags;

use super::hints::Hints;
use super::primitives::Extent;
use crate::base::char_before;

/// A date after one of these is the day on which a member joined.
pub const JOINING: &[&str] = &["join", "regist", "member since", "регистр", "на форуме", "注册", "加入"];

/// Whether a word that starts with one of `labels` stands before the first digit of a lower-case line.
pub fn is_labelled(line: &str, labels: &[&str]) -> bool {
    let opening = line.split(|it: char| it.is_ascii_digit()).next().unwrap_or_default();
    labels.iter().any(|label| {
        opening
            .match_indices(label)
            .any(|(at, _)| !label.is_ascii() || !char_before(opening, at).is_some_and(char::is_alphanumeric))
    })
}

bitflags! {
    #[derive(Clone, Copy, Debug, Default, PartialEq)]
    pub struct Roles: u8 {
        /// Holds a member's name and nothing else.
        const NAME = 1;
        /// Holds a name, perhaps among other things.
        const BYLINE = 1 << 1;
        const DATE = 1 << 2;
        const SCORE = 1 << 3;
        /// Its number belongs to a member, and not to a post.
        const REPUTATION = 1 << 4;
        const ACCEPTED = 1 << 5;
        /// A link that has no words, such as one around a picture.
        const BARE_LINK = 1 << 6;
    }
}

impl Roles {
    /// From a word in a class name, an id or an `itemprop`.
    pub fn of_word(word: &[u8]) -> Self {
        match word {
            b"username" | b"bigusername" | b"hnuser" | b"nickname" | b"nick" => Self::NAME,
            b"by" => Self::BYLINE,
            b"date" | b"time" | b"timestamp" | b"datetime" | b"relativetime" | b"postdate" | b"age"
            | b"ago" | b"timeago" | b"created" => Self::DATE,
            b"score" | b"vote" | b"votes" | b"upvote" | b"upvotes" | b"upvoter" | b"likes" | b"points"
            | b"kudos" => Self::SCORE,
            b"reputation" | b"karma" | b"flair" | b"down" | b"downvote" => Self::REPUTATION,
            b"accepted" | b"solution" | b"bestanswer" => Self::ACCEPTED,
            _ => Self::empty(),
        }
    }

    pub fn of_link(target: &[u8]) -> Self {
        if Hints::of_link(target).is_empty() { Self::empty() } else { Self::NAME }
    }

    /// `user-content`, `user-title` and the like name something of the author's, and not the author.
    pub fn of_hints(hints: Hints) -> Self {
        let is_byline =
            hints.contains(Hints::AUTHOR) && !hints.intersects(Hints::CONTENT | Hints::TEXT | Hints::TITLE);
        if is_byline { Self::BYLINE } else { Self::empty() }
    }
}

/// Fields are in the order in which they open.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field {
    pub roles: Roles,
    /// In the page's text.
    pub text: Extent,
    /// A date as machines read it, or a link's target, in the page's strings.
    pub value: Extent,
}
