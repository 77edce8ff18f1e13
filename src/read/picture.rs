//! An image at its own address, which is passed on as it is.

use infer::image;
use url::Url;

use crate::base::{Failure, failure};
use crate::ports::Task;
use crate::runtime::Spool;

const LARGEST: usize = 1 << 20;

/// One of the formats that models take.
#[derive(Clone, Copy)]
pub struct PictureFormat(pub &'static str);

pub struct Picture {
    pub url: Url,
    pub format: PictureFormat,
    pub width: usize,
    pub height: usize,
    pub bytes: Spool,
}

impl PictureFormat {
    /// By its first bytes, since servers often name the wrong type.
    pub fn of(opening: &[u8]) -> Option<Self> {
        let name = match opening {
            // A text may well begin with "GIF".
            _ if !opening.iter().any(|byte| *byte < b'\t') => return None,
            _ if image::is_png(opening) => "PNG",
            _ if image::is_jpeg(opening) => "JPEG",
            _ if image::is_gif(opening) => "GIF",
            _ if image::is_webp(opening) => "WebP",
            _ => return None,
        };
        Some(Self(name))
    }

    pub fn media_type(self) -> String {
        format!("image/{}", self.0.to_ascii_lowercase())
    }

    pub fn too_large(self) -> Failure {
        let (name, most) = (self.0, LARGEST >> 20);
        failure!(
            Unreadable,
            "The {name} image is larger than the limit of {most} MiB. Try a smaller copy of it."
        )
    }

    pub fn not_text(self) -> Failure {
        failure!(Unreadable, "Nothing could be read: the address serves a {} image, not text.", self.0)
    }
}

/// The bytes that may be downloaded of an image whose reply declares this length.
pub fn size_limit(declared: Option<usize>) -> usize {
    if declared.is_some_and(|length| length > LARGEST) { 0 } else { LARGEST }
}

impl Picture {
    pub fn new(url: &Url, format: PictureFormat, bytes: Spool) -> Result<Self, Failure> {
        let name = format.0;
        // A model's provider refuses a whole conversation that holds a broken image.
        let size: Option<(usize, usize)> = bytes.ask(&Task::Measure, bytes.len())?;
        let (width, height) = size
            .filter(|(width, height)| *width > 0 && *height > 0)
            .ok_or_else(|| failure!(Unreadable, "The {name} image is damaged. Try another source."))?;
        Ok(Self { url: url.clone(), format, width, height, bytes })
    }
}
