//! Reads a chat completion, streamed or whole.

use serde_json::Value;

use super::exchange::LARGEST_REPLY;
use crate::base::json;
use crate::ports::HttpError;

/// A stream is not held, so this only ends one that never would. A token takes about 250 bytes of it.
const LONGEST_STREAM: usize = 16 << 20;

#[derive(Debug, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    pub finish_reason: Option<String>,
    /// An error that arrived inside a 200.
    pub error: Option<Value>,
    /// Input and output.
    pub tokens: Option<(u64, u64)>,
    /// Input that came from the provider's cache, which some leave out of their count.
    pub cached_tokens: u64,
    pub cost: Option<f64>,
    /// Some of the output went on reasoning.
    pub reasoned: bool,
    /// Whether it had the shape of a completion at all.
    pub has_choices: bool,
    pub is_html: bool,
    /// False for a stream that broke off.
    pub ended: bool,
}

/// Takes a body as it arrives. Of a stream it holds only the text and the current line.
#[derive(Default)]
pub struct CompletionReader {
    completion: Completion,
    unparsed: Vec<u8>,
    received: usize,
    /// Goes by the body, since servers stream when asked not to and the other way round.
    is_stream: Option<bool>,
}

impl CompletionReader {
    pub fn push(&mut self, chunk: &[u8]) -> Result<(), HttpError> {
        self.received = self.received.saturating_add(chunk.len());
        if self.received > LONGEST_STREAM {
            return Err(HttpError::TooLarge(LONGEST_STREAM));
        }
        for piece in chunk.split_inclusive(|byte| *byte == b'\n') {
            if self.unparsed.len() + self.completion.text.len() + piece.len() > LARGEST_REPLY {
                return Err(HttpError::TooLarge(LARGEST_REPLY));
            }
            let opening = || piece.iter().find(|byte| byte.is_ascii_graphic());
            self.is_stream = self.is_stream.or_else(|| opening().map(|byte| !b"{[<".contains(byte)));
            self.unparsed.extend(piece);
            if self.is_stream != Some(false) && piece.ends_with(b"\n") {
                self.take_line();
            }
        }
        Ok(())
    }

    fn take_line(&mut self) {
        let line = String::from_utf8_lossy(&self.unparsed);
        if let Some(data) = line.trim_start_matches('\u{feff}').strip_prefix("data:").map(str::trim) {
            self.completion.ended |= data == "[DONE]";
            self.completion.add(&json::parse(data.as_bytes()).unwrap_or_default());
        }
        self.unparsed.clear();
    }

    pub fn finish(mut self) -> Completion {
        if self.is_stream == Some(true) {
            self.take_line();
        } else if let Ok(whole) = json::parse(String::from_utf8_lossy(&self.unparsed).as_bytes()) {
            self.completion.add(whole.get(0).unwrap_or(&whole));
            self.completion.ended = true;
        }
        let mut completion = self.completion;
        completion.is_html = self.unparsed.trim_ascii_start().starts_with(b"<");
        completion.ended |= completion.finish_reason.is_some();
        let answer = without_reasoning(&completion.text);
        completion.reasoned |= answer.len() < completion.text.len();
        completion.text = answer.trim().to_owned();
        completion
    }
}

impl Completion {
    /// Whether it ran into `limit`, or into one of the server's own.
    pub fn is_cut(&self, limit: u64) -> bool {
        match self.finish_reason.as_deref().map(str::to_lowercase).as_deref() {
            Some("length" | "max_tokens" | "model_length" | "model_context_window_exceeded") => true,
            Some(_) => false,
            None => self.tokens.is_some_and(|(_, output)| output >= limit),
        }
    }

    fn add(&mut self, event: &Value) {
        let choice = event.get("choices").and_then(|choices| choices.get(0));
        let mut parts = [event].into_iter().chain(choice);
        let error = parts.find_map(|part| part.get("error").filter(|error| !error.is_null()));
        self.error = self.error.take().or(error.cloned());
        if let Some(usage) = event.get("usage") {
            let count = |path| usage.pointer(path).and_then(Value::as_u64);
            let tokens =
                count("/prompt_tokens").zip(count("/completion_tokens")).filter(|tokens| *tokens != (0, 0));
            // Gemini counts its reasoning only in the total.
            let total = count("/total_tokens").unwrap_or_default();
            let tokens = tokens.map(|(input, output)| (input, output.max(total.saturating_sub(input))));
            self.tokens = tokens.or(self.tokens);
            let cached = [
                "/prompt_tokens_details/cached_tokens",
                "/cache_read_input_tokens",
                "/cache_creation_input_tokens",
            ];
            self.cached_tokens = cached.into_iter().filter_map(count).fold(self.cached_tokens, u64::max);
            self.reasoned |= count("/completion_tokens_details/reasoning_tokens") > Some(0);
            self.cost = usage.get("cost").and_then(Value::as_f64).or(self.cost);
        }
        let Some(choice) = choice else { return };
        self.has_choices = true;
        if let Some(reason) = choice.get("finish_reason").and_then(Value::as_str) {
            self.finish_reason = Some(reason.to_owned());
        }
        let field = |name| ["delta", "message"].into_iter().find_map(|part| choice.get(part)?.get(name));
        let has_text = |name| field(name).and_then(Value::as_str).is_some_and(|text| !text.is_empty());
        self.reasoned |= has_text("reasoning") || has_text("reasoning_content");
        match field("content") {
            Some(Value::String(text)) => self.text.push_str(text),
            Some(Value::Array(parts)) => {
                let spoken = parts.iter().filter(|part| part.get("type").is_none_or(|kind| kind == "text"));
                self.text.extend(spoken.filter_map(|part| part.get("text")?.as_str()));
            }
            _ => {}
        }
    }
}

/// Drops opening `<think>` text, also when one of its tags is missing. An answer may well mention the tags.
fn without_reasoning(text: &str) -> &str {
    let is_opened = text.trim_start().starts_with("<think>");
    match text.split_once("</think>") {
        Some((before, answer)) if is_opened || !(before.contains("<think>") || before.ends_with('`')) => {
            answer
        }
        _ if is_opened => "",
        _ => text,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Byte by byte, so that every line and character is split.
    fn read(body: &str) -> Completion {
        let mut reader = CompletionReader::default();
        body.as_bytes().chunks(1).try_for_each(|byte| reader.push(byte)).unwrap();
        reader.finish()
    }

    #[test]
    fn a_long_stream_is_not_held_and_a_long_text_is_refused() {
        let event = json!({ "id": "x".repeat(250), "choices": [{ "delta": { "content": "я" } }] });
        let (mut reader, event) = (CompletionReader::default(), format!("data: {event}\n\n"));
        (0..20_000).try_for_each(|_| reader.push(event.as_bytes())).unwrap();
        assert!(reader.unparsed.capacity() < 1000);
        assert_eq!(reader.finish().text, "я".repeat(20_000));
        assert_eq!(read(&event).text, "я");

        let wordy =
            format!("data: {}\n", json!({ "choices": [{ "delta": { "content": "x".repeat(100_000) } }] }));
        for body in [wordy.repeat(11), "{\n".repeat(LARGEST_REPLY), "x".repeat(LARGEST_REPLY + 1)] {
            let outcome = CompletionReader::default().push(body.as_bytes());
            assert_eq!(outcome, Err(HttpError::TooLarge(LARGEST_REPLY)));
        }
    }

    #[test]
    fn reasoning_that_shows_only_in_the_total_counts_as_output() {
        let usage = r#"{"usage":{"prompt_tokens":10,"completion_tokens":5,"total_tokens":915}}"#;
        assert_eq!(read(usage).tokens, Some((10, 905)));
    }

    fn text_of(content: Value) -> String {
        read(&format!("\n\n{}", json!({ "choices": [{ "message": { "content": content } }] }))).text
    }

    #[test]
    fn reasoning_never_counts_as_the_answer() {
        let parts = json!([{ "type": "reasoning", "text": "hm" }, { "type": "text", "text": "Yes" }]);
        for content in [json!("<think>hm</think>\nYes"), json!("hm</think>Yes"), parts] {
            assert_eq!(text_of(content), "Yes");
        }
        assert_eq!(text_of(json!("<think>hm, and then")), "");
        assert_eq!(text_of(json!(null)), "");
        for mention in ["It uses <think> and </think> tags.", "It ends with `</think>`."] {
            assert_eq!(text_of(json!(mention)), mention);
        }
    }

    #[test]
    fn a_stream_is_joined_and_a_cut_one_is_noticed() {
        let start = ": keep-alive\r\n\r\ndata: {\"choices\":[{\"delta\":{\"content\":\"Ye\"}}],\"usage\":null}\r\n\r\n";
        assert!(!read(start).ended);
        let rest = "data:{\"choices\":[{\"delta\":{\"content\":\"s\"},\"finish_reason\":\"stop\"}]}\n\n\
                    data: {\"choices\":[],\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":2,\"cost\":0.5}}\n\ndata: [DONE]\n\n";
        let whole = read(&format!("{start}{rest}"));
        assert_eq!(whole.text, "Yes");
        assert_eq!((whole.tokens, whole.cost, whole.ended), (Some((7, 2)), Some(0.5), true));
    }

    #[test]
    fn an_error_inside_a_200_is_found() {
        for body in [
            r#"{"error":{"code":502}}"#,
            r#"{"choices":[{"error":{"code":502}}]}"#,
            "data: {\"error\":{\"code\":502}}\n",
        ] {
            assert_eq!(read(body).error, Some(json!({ "code": 502 })), "{body}");
        }
    }
}
