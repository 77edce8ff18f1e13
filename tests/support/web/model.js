// A scripted chat model behind the OpenAI-compatible API, streamed or whole.

import { setTimeout as sleep } from "node:timers/promises";
import { capableAnswer } from "./capable.js";
import { sendJson } from "./http.js";
import { providerOf, refusalOf } from "./providers.js";
import { roughTokens } from "./words.js";

const THOUGHTS = "Let me think this over. ".repeat(200);
const LOST = "This looks like part of a list. What would you like me to do with it?";
const CHUNK = /.{1,80}/gsu;

/** Reasoning comes out of the output limit first, and the content gets the rest. */
function withinLimit({ reasoning, content, finishReason = "stop" }, limit) {
  const shorten = (text, tokens) =>
    [...text].slice(0, Math.max(0, ([...text].length * tokens) / roughTokens(text))).join("");
  const room = limit - roughTokens(reasoning);
  if (roughTokens(content) <= room) return { reasoning, content, finishReason };
  return { reasoning: shorten(reasoning, limit), content: shorten(content, room), finishReason: "length" };
}

const promptTokens = ({ prompt }) => roughTokens(prompt.system + prompt.user);
const tokensRead = (request) => providerOf(request).tokensRead?.(promptTokens(request)) ?? promptTokens(request);

function usageOf(request, { reasoning, content }) {
  const [input, output] = [tokensRead(request), roughTokens(reasoning + content)];
  const { price, outputUsage } = providerOf(request);
  const cost = price && input * price.input + output * price.output;
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output, cost };
  return { ...usage, ...outputUsage?.(output, roughTokens(reasoning)) };
}

/** The fields of a message, in the order that they are streamed. */
function shown(request, { reasoning, content }) {
  const field = providerOf(request).reasoningField;
  return { ...(field && reasoning && { [field]: reasoning }), content };
}

export class Model {
  startMs = 0;
  tokensPerSecond = Number.POSITIVE_INFINITY;
  #scripts = [];

  /**
   * Overrides the answers to one `kind` of prompt (or all) whose text is `containing` something.
   * `answer(prompt, capable)` gives the content, or `{content, reasoning?, finishReason?, usage?}`.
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
    const { errorWhenCut } = providerOf(request);
    const begin = () =>
      stream && response.writeHead(200, { "content-type": "text/event-stream" }).write(": keep-alive\n\n");
    if (!errorWhenCut) begin();
    const reply = await this.#compose(request);
    const error = reply.finishReason === "length" && errorWhenCut?.(request.json, reply.content);
    if (error) return sendJson(response, 400, { error });
    if (errorWhenCut) begin();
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
    const capable = tokensRead(request) < promptTokens(request) ? LOST : capableAnswer(prompt);
    const answer = script ? await script.answer(prompt, capable) : capable;
    const reasoning = providerOf(request).reasons(json) ? THOUGHTS : "";
    const wanted = { reasoning, ...(typeof answer === "string" ? { content: answer } : answer) };
    const reply = withinLimit(wanted, json.max_tokens ?? json.max_completion_tokens ?? Number.POSITIVE_INFINITY);
    return { ...reply, usage: "usage" in wanted ? wanted.usage : usageOf(request, reply) };
  }

  async #write(text) {
    const ms = (1000 * roughTokens(text)) / this.tokensPerSecond;
    if (ms > 0) await sleep(ms);
  }

  async #whole(request, response, envelope, { reasoning, content, finishReason, usage }) {
    await this.#write(reasoning + content);
    const message = { role: "assistant", ...shown(request, { reasoning, content }) };
    const choices = [{ index: 0, message, finish_reason: finishReason }];
    sendJson(response, 200, { ...envelope, object: "chat.completion", choices, usage });
  }

  async #stream(request, response, envelope, { reasoning, content, finishReason, usage }) {
    const emit = (fields) =>
      response.write(`data: ${JSON.stringify({ ...envelope, object: "chat.completion.chunk", ...fields })}\n\n`);
    for (const [field, text] of Object.entries(shown(request, { reasoning, content }))) {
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
