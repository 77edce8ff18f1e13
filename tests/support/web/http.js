// Replies of the stand-in services.

export function send(response, status, body, headers = {}) {
  response.writeHead(status, { "content-type": "text/html; charset=utf-8", ...headers }).end(body);
}

export function sendJson(response, status, value, headers = {}) {
  send(response, status, JSON.stringify(value), { "content-type": "application/json", ...headers });
}

export function bearer(request) {
  return request.headers.authorization?.match(/^Bearer (.+)$/)?.[1];
}
