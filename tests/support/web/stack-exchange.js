// Stack Exchange's API: its wrapper, filters, paging, keys, throttle and backoff.

import { gzipSync } from "node:zlib";
import { secrets } from "./addresses.js";
import { send } from "./http.js";

const API = "https://api.stackexchange.com";

/** Gives `add(site, question)`. `state.backoff` is sent with the next question; `state.isSpent` ends the keyless quota. */
export function serveStackExchange(web) {
  const sites = new Map();
  const state = { backoff: undefined, isSpent: false, violations: 0 };
  let quietUntil = 0;

  web.intercept({ containing: `${API}/` }, ({ url, headers }, response) => {
    const reply = (status, value) =>
      send(response, status, gzipSync(JSON.stringify(value)), {
        "content-type": "application/json; charset=utf-8",
        "content-encoding": "gzip",
      });
    const refuse = (error_id, error_name, error_message) => reply(400, { error_id, error_name, error_message });
    const given = Object.fromEntries(url.searchParams);
    const [, kind, list, part = ""] = /^\/2\.3\/(\w+)\/([\d;]+)(?:\/(\w+))?$/.exec(url.pathname) ?? [];
    const [size, page, ids] = [Number(given.pagesize ?? 30), Number(given.page ?? 1), list?.split(";").map(Number)];
    if (!headers["accept-encoding"]?.includes("gzip")) return send(response, 406, "");
    if (given.key && given.key !== secrets.stackExchange) return refuse(400, "bad_parameter", "key");
    if (!sites.has(given.site)) return refuse(400, "bad_parameter", "No site found for name");
    if (size > 100 || ids?.length > 100) return refuse(400, "bad_parameter", "pagesize");
    if (state.isSpent && !given.key) return refuse(502, "throttle_violation", "too many requests from this IP");
    // The answers are asked for together with their question, before its backoff is known.
    if (Date.now() < quietUntil && part !== "answers") {
      state.violations += 1;
      return refuse(502, "throttle_violation", "Violation of backoff parameter");
    }

    const questions = sites.get(given.site);
    const answers = questions.flatMap(({ question_id, answers }) => answers.map((it) => ({ ...it, question_id })));
    const withPost = (post) =>
      (post.comments ?? []).map((it) => ({ ...it, post_id: post.answer_id ?? post.question_id }));
    const found = {
      "questions/": () => questions.filter((it) => ids.includes(it.question_id)),
      "questions/answers": () => answers.filter((it) => ids.includes(it.question_id)),
      "answers/": () => answers.filter((it) => ids.includes(it.answer_id)),
      "posts/comments": () => [...questions, ...answers].flatMap(withPost).filter((it) => ids.includes(it.post_id)),
    }[`${kind}/${part}`]?.();
    if (!found) return refuse(404, "no_method", "no method found with this name");
    if (given.sort === "votes") found.sort((a, b) => b.score - a.score);
    const shown = ({ answers, comments, body, ...rest }) => ({ ...rest, ...(given.filter === "withbody" && { body }) });
    const backoff = kind === "questions" && !part ? state.backoff : undefined;
    if (backoff) [quietUntil, state.backoff] = [Date.now() + backoff * 1000, undefined];
    const items = found.slice((page - 1) * size, page * size).map(shown);
    return reply(200, { items, has_more: found.length > page * size, quota_max: 300, quota_remaining: 250, backoff });
  });

  return {
    state,
    endBackoff() {
      quietUntil = 0;
    },
    add(site, question) {
      const link = `https://${site}/questions/${question.question_id}/slug`;
      sites.set(site, [...(sites.get(site) ?? []), { link, answer_count: question.answers.length, ...question }]);
      return link;
    },
  };
}
