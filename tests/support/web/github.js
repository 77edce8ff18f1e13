// GitHub's REST API: paged lists, renamed and private repositories, tokens and rate limits.

import { secrets } from "./addresses.js";
import { bearer, send, sendJson } from "./http.js";

const API = "https://api.github.com";

/** Gives `add(name, repository)` and `addGist(id, gist)`; `limits` holds the requests left with and without the token. */
export function serveGitHub(web) {
  const owned = new Map();
  const limits = { anonymous: Number.POSITIVE_INFINITY, signed: Number.POSITIVE_INFINITY };

  function serve(request, response) {
    const refuse = (status, message, headers) =>
      sendJson(response, status, { message, documentation_url: "https://docs.github.com/rest" }, headers);
    if (!request.headers["user-agent"]) return refuse(403, "Please make sure your request has a User-Agent header.");
    const isSigned = "authorization" in request.headers;
    if (isSigned && bearer(request) !== secrets.github) return refuse(401, "Bad credentials");
    if (limits[isSigned ? "signed" : "anonymous"]-- <= 0) {
      const reset = Math.floor(Date.now() / 1000) + 1500;
      return refuse(403, "API rate limit exceeded", { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset });
    }

    const [, root, path] = /^\/(repos\/[^/]+\/[^/]+|gists\/[^/]+)\/?(.*)$/.exec(request.url.pathname) ?? [];
    const { about, routes = {}, movedTo } = owned.get(root) ?? {};
    const moved = (location) => refuse(301, "Moved Permanently", { location });
    if (movedTo) return moved(request.url.href.replace(root, `repos/${movedTo}`));
    const ref = request.url.searchParams.get("ref");
    const found = path ? routes[decodeURIComponent(path) + (ref ? `@${ref}` : "")] : about;
    if (found === undefined || (about.private && !isSigned)) return refuse(404, "Not Found");
    if (found instanceof URL) return moved(found.href);
    if (typeof found === "string") {
      if (request.headers.accept === "application/vnd.github.raw+json") return send(response, 200, found);
      return sendJson(response, 200, { encoding: "base64", content: Buffer.from(found).toString("base64") });
    }
    if (!Array.isArray(found) || path.startsWith("contents")) return sendJson(response, 200, found);
    const visible = found.filter((item) => isSigned || !item.onlyForOwner);
    return sendPage(request.url, response, visible);
  }
  web.intercept({ containing: `${API}/` }, serve);

  return {
    serve,
    limits,
    requests: (containing = "") => web.requests({ containing }).filter(({ url }) => url.origin === API),
    /** `routes` maps a path under the repository, with `@ref` after it if one is given, to a reply or a `URL`. */
    add(name, { routes, movedTo, ...about } = {}) {
      const html_url = `https://github.com/${name}`;
      const usual = { full_name: name, html_url, private: false, description: null, default_branch: "main" };
      owned.set(`repos/${name}`, { about: { ...usual, ...about }, routes, movedTo });
      return html_url;
    },
    addGist(id, { routes, ...about }) {
      owned.set(`gists/${id}`, { about: { id, public: true, user: null, ...about }, routes });
      return `https://gist.github.com/${about.owner.login}/${id}`;
    },
  };
}

function sendPage(url, response, items) {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const [page, last] = [Number(url.searchParams.get("page") ?? 1), Math.ceil(items.length / size)];
  const links = Object.entries({ ...(page > 1 && { prev: page - 1 }), ...(page < last && { next: page + 1, last }) });
  const link = links.map(([rel, to]) => `<${API}/repositories/1/list?per_page=${size}&page=${to}>; rel="${rel}"`);
  sendJson(response, 200, items.slice((page - 1) * size, page * size), link.length ? { link: link.join(", ") } : {});
}
