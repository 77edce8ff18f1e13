// How the providers of OpenAI-compatible chat differ.

import { secrets } from "./addresses.js";
import { bearer } from "./http.js";

const DEEPSEEK_MODELS = ["deepseek-flash", "deepseek-v4-flash", "deepseek-v4-pro"];
const ALWAYS_REASONING = ["minimax/minimax-m3.1-flash", "minimax/minimax-m4"];

const OLLAMA_CONTEXT = 4096;

const plain = {
  reasoningField: "reasoning_content",
  reasons: () => false,
  keyOptional: true,
  complaint(body) {
    const foreign = ["thinking", "reasoning"].find((field) => field in body);
    return foreign && `Unrecognized request argument supplied: ${foreign}`;
  },
};

/** With no `reasoningField`, reasoning spends the output limit and is never shown. */
const secretive = { ...plain, reasoningField: undefined, reasons: () => true };

const providers = {
  deepseek: {
    reasoningField: "reasoning_content",
    reasons: (body) => body.thinking?.type !== "disabled",
    complaint({ model, messages, response_format: format }) {
      if (!DEEPSEEK_MODELS.includes(model)) return `Model ${model} does not exist. Use ${DEEPSEEK_MODELS.join(", ")}.`;
      if (messages.some(({ role }) => role === "developer")) return "Unknown role: developer";
      if (format?.type === "json_schema") return "This response_format type is unavailable now";
      if (format?.type === "json_object" && !/json/i.test(JSON.stringify(messages))) {
        return "Prompt must contain the word 'json' to use 'response_format' of type 'json_object'.";
      }
    },
  },
  openrouter: {
    reasoningField: "reasoning",
    reasons: (body) => body.reasoning?.effort !== "none",
    price: { input: 0.3e-6, output: 1.2e-6 },
    complaint({ model, reasoning }) {
      if (!model.includes("/")) return `${model} is not a valid model ID`;
      if (ALWAYS_REASONING.includes(model) && reasoning?.effort === "none") {
        return "Reasoning is mandatory for this endpoint and cannot be disabled.";
      }
    },
  },
  llm: plain,
  claude: secretive,
  gemini: { ...secretive, outputUsage: (output, reasoning) => ({ completion_tokens: output - reasoning }) },
  openai: {
    ...secretive,
    outputUsage: (_, reasoning) => ({ completion_tokens_details: { reasoning_tokens: reasoning } }),
    complaint: (body) =>
      "max_tokens" in body
        ? "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."
        : plain.complaint(body),
    errorWhenCut: (_, content) =>
      content === "" && {
        message: "Could not finish the message because max_tokens or model output limit was reached.",
      },
  },
  groq: {
    ...secretive,
    errorWhenCut: (body) =>
      body.response_format && {
        message: "Failed to generate JSON. Please adjust your prompt. See 'failed_generation' for more details.",
        code: "json_validate_failed",
        failed_generation: "max completion tokens reached before generating a valid document",
      },
  },
  // A longer prompt silently loses its beginning, and only half of the context is filled.
  ollama: { ...plain, tokensRead: (tokens) => (tokens > OLLAMA_CONTEXT ? OLLAMA_CONTEXT / 2 + 2 : tokens) },
};

export const providerOf = (request) => providers[request.name];

/** `{status, message}`, if the provider would refuse the request. */
export function refusalOf(request) {
  const provider = providerOf(request);
  const { json, headers } = request;
  if (request.method !== "POST" || !/^(\/v1)?\/chat\/completions$/.test(request.path)) {
    return { status: 404, message: "Not Found" };
  }
  if (bearer(request) !== (secrets[request.name] ?? secrets.llm) && (headers.authorization || !provider.keyOptional)) {
    return { status: 401, message: `Incorrect API key provided: ${bearer(request)}` };
  }
  if (!json?.model || !json.messages?.length) return { status: 400, message: "model and messages are required" };
  if (json.stream_options && !json.stream) return { status: 400, message: "stream_options needs stream: true" };
  const message = provider.complaint(json);
  return message && { status: 400, message };
}
