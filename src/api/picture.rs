//! `read_url`'s reply for an image: the image itself, and a line about it.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::arguments::Arguments;
use super::common::{self, LONGEST_SHOWN_URL};
use super::reply::{Image, Reply};
use crate::base::{Failure, length, one_line};
use crate::read::Picture;

pub fn reply(picture: &Picture, arguments: &Arguments) -> Result<Reply, Failure> {
    let Picture { url, format, width, height, bytes } = picture;
    let (url, media_type, size) =
        (one_line(url.as_str(), LONGEST_SHOWN_URL), format.media_type(), bytes.len());
    let content = format!("A {} image of {width} × {height} pixels and {size} bytes.", format.0);
    let reply = if common::wants_json(arguments) {
        Reply::json(json!({
            "url": url,
            "title": "",
            "content": content,
            "image": { "mimeType": media_type, "width": width, "height": height, "bytes": size },
            "offset": 0,
            "nextOffset": null,
            "totalLength": length(&content),
            "cached": false,
            "warnings": arguments.warnings,
        }))
    } else {
        Reply::markdown(&format!("{url}\n{content}"), &arguments.warnings)
    };
    Ok(Reply {
        image: Some(Image { media_type, base64: BASE64_STANDARD.encode(bytes.read(0..size)?) }),
        ..reply
    })
}
