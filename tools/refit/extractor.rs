//! Runs the product's own extractor for the fitting script.
//!
//! Reads one JSON request a line, and answers each with a little-endian `u32` length and that many bytes.
//! With `--shape` it prints the sizes and the inputs of the weights as JSON instead.

use std::env::args;
use std::error::Error;
use std::fs;
use std::io::{Write, stdin, stdout};
use std::path::PathBuf;

use ibid::refit::{self, FeatureRow, Forest, Lexicon, Weights};
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Output {
    Blocks,
    Entries,
    Rows,
    Markdown,
}

#[derive(Deserialize)]
struct Request {
    output: Output,
    page: PathBuf,
    url: String,
    /// The folder of the parts that have been fitted so far.
    model: PathBuf,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut out = stdout().lock();
    if args().any(|argument| argument == "--shape") {
        let shape = json!({
            "row_slots": size_of::<FeatureRow>(),
            "first_slots": refit::SLOTS,
            "word_buckets": refit::WORD_BUCKETS,
            "name_buckets": refit::NAME_BUCKETS,
            "inputs": refit::inputs(),
        });
        return Ok(writeln!(out, "{shape}")?);
    }
    for line in stdin().lines() {
        let request: Request = serde_json::from_str(&line?)?;
        let html = fs::read_to_string(&request.page)?;
        let [lexicon, first, second] = ["lexicon.bin", "first.bin", "second.bin"]
            .map(|name| fs::read(request.model.join(name)).unwrap_or_default());
        let model = Weights { lexicon: Lexicon(&lexicon), first: Forest(&first), second: Forest(&second) };
        let answer = match request.output {
            Output::Blocks => serde_json::to_vec(&refit::block_texts(&html))?,
            Output::Entries => serde_json::to_vec(&refit::entries(&html))?,
            Output::Rows => refit::rows(&html, model).into_flattened(),
            Output::Markdown => refit::markdown(&html, &request.url, model).into_bytes(),
        };
        out.write_all(&u32::try_from(answer.len())?.to_le_bytes())?;
        out.write_all(&answer)?;
        out.flush()?;
    }
    Ok(())
}
