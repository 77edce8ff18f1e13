//! PDFs, written here so that each test shows its layout.

use lopdf::{Document, EncryptionState, EncryptionVersion, Object, Permissions, dictionary};

use super::{assert_has, assert_text, read};
use crate::extract::document::Unreadable;

/// Builds a PDF from each page's content stream.
pub fn pdf(pages: &[String], trailer: &str) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|index| format!("{} 0 R ", 6 + 2 * index)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>".to_owned(),
        "<< /Subtype /Image /Width 1 /Height 1 /ColorSpace /DeviceGray /BitsPerComponent 8 /Length 1 >>\n\
         stream\nx\nendstream"
            .to_owned(),
        format!("<< /Filter /Standard /V 1 /R 2 /P -4 /O <{0}> /U <{0}> >>", "ab".repeat(32)),
    ];
    for content in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Contents {} 0 R \
             /Resources << /Font << /F 3 0 R >> /XObject << /I 4 0 R >> >> >>",
            objects.len() + 2
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let (mut file, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (object, number) in objects.iter().zip(1..) {
        offsets += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let (size, start) = (objects.len() + 1, file.len());
    file += &format!("xref\n0 {size}\n0000000000 65535 f \n{offsets}");
    file += &format!("trailer\n<< /Size {size} /Root 1 0 R {trailer} >>\nstartxref\n{start}\n%%EOF");
    file.into_bytes()
}

pub fn put(x: usize, y: usize, size: usize, words: &str) -> String {
    format!("BT /F {size} Tf {x} {y} Td ({words}) Tj ET\n")
}

/// Body text at the top of a page.
pub fn line(words: &str) -> String {
    put(72, 700, 10, words)
}

const SCAN: &str = "q 612 0 0 792 0 0 cm /I Do Q";

#[test]
fn columns_are_read_in_turn_under_any_content_type() {
    let left = [
        "The left column opens the story and",
        "goes on for a while, with a bro-",
        "ken word, until it has to move",
    ];
    let right = [
        "over to the right column, where the",
        "sentence carries on down the page",
        "and comes at last to its full stop.",
    ];
    let rows =
        (0..3).map(|row| put(72, 680 - row * 12, 10, left[row]) + &put(320, 680 - row * 12, 10, right[row]));
    let file = pdf(&[put(72, 720, 20, "Two columns") + &rows.collect::<String>()], "");
    for content_type in ["application/pdf", "application/octet-stream", "text/html"] {
        let document = read(content_type, &file).unwrap();
        assert_eq!(document.title, "Two columns");
        let story = format!("{} {}", left.join(" ").replace("- ", ""), right.join(" "));
        assert_eq!(document.text, format!("# Two columns\n\n{story}"));
    }
}

#[test]
fn aligned_phrases_are_a_table() {
    let cells =
        [(72, 700, "Port"), (200, 700, "Low"), (300, 700, "High"), (72, 686, "Dover"), (300, 686, "6.7")];
    let content = cells.map(|(x, y, words)| put(x, y, 10, words)).concat();
    assert_text("", pdf(&[content], ""), "| Port | Low | High |\n| --- | --- | --- |\n| Dover |  | 6.7 |");
}

#[test]
fn running_headers_and_page_numbers_are_dropped() {
    let pages = ["Alpha.", "Beta.", "Gamma."].iter().zip(1..).map(|(words, number)| {
        put(72, 760, 10, "Annual report") + &line(words) + &put(300, 40, 10, &format!("{number}"))
    });
    assert_text("", pdf(&pages.collect::<Vec<_>>(), ""), "Annual report\n\nAlpha.\n\nBeta.\n\nGamma.");
}

#[test]
fn scans_are_reported() {
    assert_eq!(read("", pdf(&[SCAN.into()], "")), Err(Unreadable::ScannedPdf));
    let mixed = read("", pdf(&[line("Cover letter."), SCAN.into()], "")).unwrap();
    assert_eq!(mixed.notices, ["There are images but no text layer on page 2."]);
}

#[test]
fn a_password_or_damage_is_reported() {
    let lock = "/ID [<01> <01>] /Encrypt 5 0 R";
    assert_eq!(read("", pdf(&[line("Secret")], lock)), Err(Unreadable::LockedPdf));
    assert!(matches!(read("application/pdf", "%PDF-1.4\nbroken"), Err(Unreadable::Damaged(_))));
}

#[test]
fn invisible_text_is_read_only_on_a_page_with_no_other() {
    let hidden = |words: &str| format!("BT 3 Tr /F 10 Tf 72 600 Td ({words}) Tj ET\n");
    let pages = [line("Cover letter.") + &hidden("Unseen."), format!("{SCAN} {}", hidden("Scanned."))];
    let document = read("", pdf(&pages, "")).unwrap();
    assert_eq!((document.text.as_str(), document.notices.len()), ("Cover letter.\n\nScanned.", 0));
}

#[test]
fn a_wrong_index_is_rebuilt_and_a_missing_page_is_named() {
    let file = String::from_utf8(pdf(&[line("One."), line("Two.")], "")).unwrap();
    for broken in [
        file.replacen("\n", "\n% shifted\n", 1),
        file.replace("startxref", ""),
        file.replace("/Length ", "/Length 1"),
    ] {
        assert_text("", broken, "One.\n\nTwo.");
    }
    let document = read("", file.replace("9 0 obj", "       ")).unwrap();
    assert_eq!(document.text, "One.");
    assert_eq!(document.notices, ["The file is damaged, so text may be missing from page 2."]);
}

#[test]
fn packed_and_encrypted_files_give_their_text_title_and_fields() {
    let mut file = Document::load_mem(&pdf(&[line("Lock permit.")], "/ID [<01> <01>]")).unwrap();
    let about = file.add_object(dictionary! { "Title" => lopdf::text_string("Шлюз") });
    file.trailer.set("Info", about);
    let group = file.add_object(dictionary! { "T" => Object::string_literal("boat"), "FT" => "Tx" });
    let field = file.add_object(dictionary! {
        "Parent" => group, "T" => Object::string_literal("name"), "V" => Object::string_literal("Osprey"),
        "Rect" => [72, 600, 200, 610].map(Object::from).to_vec(),
    });
    file.get_dictionary_mut((6, 0)).unwrap().set("Annots", vec![field.into()]);
    file.catalog_mut().unwrap().set("AcroForm", dictionary! { "Fields" => vec![group.into()] });

    let (mut packed, mut encrypted) = (Vec::new(), Vec::new());
    file.clone().save_modern(&mut packed).unwrap();
    let lock = EncryptionVersion::V2 {
        document: &file,
        owner_password: "owner",
        user_password: "",
        key_length: 128,
        permissions: Permissions::PRINTABLE,
    };
    file.encrypt(&EncryptionState::try_from(lock).unwrap()).unwrap();
    file.save_to(&mut encrypted).unwrap();
    for bytes in [packed, encrypted] {
        let document = read("", bytes).unwrap();
        assert_eq!(document.title, "Шлюз");
        assert_has(&document.text, &["Lock permit.", "boat.name: Osprey"], &[]);
    }
}
