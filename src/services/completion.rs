//! Reads a chat completion, streamed or whole.

use serde_json::Value;

use crate::json;

#[derive(Debug, Default, PartialEq)]
pub struct Completion {
    pub text: String,
    pub finish_reason: Option<String>,
    /// An error that arrived inside a 200.
    pub error: Option<Value>,
    pub tokens: Option<(u64, u64)>,
    pub cost: Option<f64>,
    /// Some of the output went on reasoning.
    pub reasoned: bool,
    /// Whether it had the shape of a completion at all.
    pub has_choices: bool,
    /// False for a stream that broke off.
    pub ended: bool,
}

impl Completion {
    /// Goes by the body, since servers stream when asked not to and the other way round.
    pub fn read(body: &str) -> Self {
        let mut completion = Self::default();
        if let Ok(whole) = json::parse(body.as_bytes()) {
            completion.add(&whole);
            completion.ended = true;
        } else {
            for data in body.lines().filter_map(|line| line.strip_prefix("data:")).map(str::trim) {
                completion.ended |= data == "[DONE]";
                completion.add(&json::parse(data.as_bytes()).unwrap_or_default());
            }
            completion.ended |= completion.finish_reason.is_some();
        }
        let answer = without_reasoning(&completion.text);
        completion.reasoned |= answer.len() < completion.text.len();
        completion.text = answer.trim().to_owned();
        completion
    }

    fn add(&mut self, event: &Value) {
        let choice = event.get("choices").and_then(|choices| choices.get(0));
        let error = [Some(event), choice]
            .into_iter()
            .flatten()
            .find_map(|part| part.get("error").filter(|error| !error.is_null()));
        self.error = self.error.take().or(error.cloned());
        if let Some(usage) = event.get("usage") {
            let count = |name| usage.get(name).and_then(Value::as_u64);
            let tokens =
                count("prompt_tokens").zip(count("completion_tokens")).filter(|tokens| *tokens != (0, 0));
            self.tokens = tokens.or(self.tokens);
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

    fn text_of(content: Value) -> String {
        Completion::read(&format!("\n\n{}", json!({ "choices": [{ "message": { "content": content } }] })))
            .text
    }

    #[test]
    fn reasoning_never_counts_as_the_answer() {
        assert_eq!(text_of(json!("<think>hm</think>\nYes")), "Yes");
        assert_eq!(text_of(json!("hm</think>Yes")), "Yes");
        assert_eq!(text_of(json!("<think>hm, and then")), "");
        assert_eq!(text_of(json!(null)), "");
        for mention in ["It uses <think> and </think> tags.", "It ends with `</think>`."] {
            assert_eq!(text_of(json!(mention)), mention);
        }
        assert_eq!(
            text_of(json!([{ "type": "reasoning", "text": "hm" }, { "type": "text", "text": "Yes" }])),
            "Yes"
        );
    }

    #[test]
    fn a_stream_is_joined_and_a_cut_one_is_noticed() {
        let start = ": keep-alive\r\n\r\ndata: {\"choices\":[{\"delta\":{\"content\":\"Ye\"}}],\"usage\":null}\r\n\r\n";
        assert!(!Completion::read(start).ended);
        let rest = "data:{\"choices\":[{\"delta\":{\"content\":\"s\"},\"finish_reason\":\"stop\"}]}\n\n\
                    data: {\"choices\":[],\"usage\":{\"prompt_tokens\":7,\"completion_tokens\":2,\"cost\":0.5}}\n\ndata: [DONE]\n\n";
        let whole = Completion::read(&format!("{start}{rest}"));
        assert_eq!(
            (whole.text.as_str(), whole.tokens, whole.cost, whole.ended),
            ("Yes", Some((7, 2)), Some(0.5), true)
        );
    }

    #[test]
    fn an_error_inside_a_200_is_found() {
        for body in [
            r#"{"error":{"code":502}}"#,
            r#"{"choices":[{"error":{"code":502}}]}"#,
            "data: {\"error\":{\"code\":502}}\n",
        ] {
            assert_eq!(Completion::read(body).error, Some(json!({ "code": 502 })), "{body}");
        }
    }
}
