//! Lists the addresses in a sitemap.

use std::ops::ControlFlow;

use super::stream::{XmlPiece, walk};
use crate::markdown::push_text;

/// An address a line. Those of further sitemaps follow `Sitemap: `. A file that breaks off gives what came before.
pub fn addresses(xml: &str) -> String {
    let (mut list, mut address) = (String::new(), None::<String>);
    let mut is_index = false;
    _ = walk(xml, |piece, depth| {
        match piece {
            XmlPiece::Open(tag) if depth == 0 => is_index = tag.local_name().into_inner() == "sitemapindex",
            // A deeper `loc` is that of an image or a video.
            XmlPiece::Open(tag) => {
                address = (depth == 2 && tag.local_name().into_inner() == "loc").then(String::new)
            }
            XmlPiece::Text(text) => address.iter_mut().for_each(|address| address.push_str(&text)),
            XmlPiece::Close => {
                if let Some(address) = address.take() {
                    [if is_index { "Sitemap: " } else { "" }, address.trim(), "\n"]
                        .iter()
                        .for_each(|it| push_text(&mut list, it));
                }
            }
        }
        ControlFlow::Continue(())
    });
    list
}
