// A scripted chat model behind the OpenAI-compatible API, streamed or whole.

import { setTimeout as sleep } from "node:timers/promises";
import { capableAnswer } from "./capable.js";
import { sendJson } from "./http.js";
import { providerOf, refusalOf } from "./providers.js";
import { roughTokens } from "./words.js";

const THOUGHTS = "Let me think this over. ".repeat(200);
const CHUNK = /.{1,80}/gsu;

/** Reasoning comes out of the output limit first, and the content gets the rest. */
function withinLimit({ reasoning, content, finishReason = "stop" }, limit) {
  const shorten = (text, tokens) =>
    [...text].slice(0, Math.max(0, ([...text].length * tokens) / roughTokens(text))).join("");
  const room = limit - roughTokens(reasoning);
  if (roughTokens(content) <= room) return { reasoning, content, finishReason };
  return { reasoning: shorten(reasoning, limit), content: shorten(content, room), finishReason: "length" };
}

function usageOf(request, written) {
  const input = roughTokens(request.prompt.system + request.prompt.user);
  const output = roughTokens(written);
  const { price } = providerOf(request);
  const cost = price && input * price.input + output * price.output;
  return { prompt_tokens: input, completion_tokens: output, total_tokens: input + output, cost };
}

export class Model {
  startMs = 0;
  tokensPerSecond = Number.POSITIVE_INFINITY;
  #scripts = [];

  /**
   * Overrides the answers to one `kind` of prompt (or all) whose text is `containing` something.
   * `answer(prompt, capable)` gives the content, or `{content, reasoning?, finishReason?, usage?: null}`.
   * Returns a function that removes the script.
   */
  script({ kind, containing = "" }, answer) {
    const script = { kind, containing, answer };
    this.#scripts.unshift(script);
    return () => {
      this.#scripts = this.#scripts.filter((other) => other !== script);
    };
  }

  async serve(request, response) {
    const refusal = refusalOf(request);
    if (refusal) {
      const code = request.name === "openrouter" ? refusal.status : "invalid_request_error";
      return sendJson(response, refusal.status, { error: { message: refusal.message, code } });
    }
    const { stream, model } = request.json;
    if (stream) response.writeHead(200, { "content-type": "text/event-stream" }).write(": keep-alive\n\n");
    const reply = await this.#compose(request);
    await sleep(this.startMs);
    const envelope = { id: crypto.randomUUID(), created: Math.floor(Date.now() / 1000), model };
    await (stream ? this.#stream(request, response, envelope, reply) : this.#whole(request, response, envelope, reply));
    request.usage = reply.usage;
  }

  async #compose(request) {
    const { prompt, json } = request;
    const script = this.#scripts.find(
      ({ kind = prompt.kind, containing }) => kind === prompt.kind && prompt.user.includes(containing),
    );
    const capable = capableAnswer(prompt);
    const answer = script ? await script.answer(prompt, capable) : capable;
    const reasoning = providerOf(request).reasons(json) ? THOUGHTS : "";
    const wanted = { reasoning, ...(typeof answer === "string" ? { content: answer } : answer) };
    const reply = withinLimit(wanted, json.max_tokens ?? json.max_completion_tokens ?? Number.POSITIVE_INFINITY);
    return { ...reply, usage: "usage" in wanted ? wanted.usage : usageOf(request, reply.reasoning + reply.content) };
  }

  async #write(text) {
    const ms = (1000 * roughTokens(text)) / this.tokensPerSecond;
    if (ms > 0) await sleep(ms);
  }

  async #whole(request, response, envelope, { reasoning, content, finishReason, usage }) {
    await this.#write(reasoning + content);
    const message = { role: "assistant", content, [providerOf(request).reasoningField]: reasoning || undefined };
    const choices = [{ index: 0, message, finish_reason: finishReason }];
    sendJson(response, 200, { ...envelope, object: "chat.completion", choices, usage });
  }

  async #stream(request, response, envelope, { reasoning, content, finishReason, usage }) {
    const emit = (fields) =>
      response.write(`data: ${JSON.stringify({ ...envelope, object: "chat.completion.chunk", ...fields })}\n\n`);
    for (const [field, text] of Object.entries({ [providerOf(request).reasoningField]: reasoning, content })) {
      for (const piece of text.match(CHUNK) ?? []) {
        await this.#write(piece);
        if (request.dropped) return;
        emit({ choices: [{ index: 0, delta: { [field]: piece }, finish_reason: null }] });
      }
    }
    emit({ choices: [{ index: 0, delta: {}, finish_reason: finishReason }] });
    if (request.name === "openrouter" || request.json.stream_options?.include_usage) emit({ choices: [], usage });
    response.end("data: [DONE]\n\n");
  }
}
