// Talks to the Worker's isolate through workerd's inspector. The local KV and Miniflare's router are other isolates.

import { once } from "node:events";

export async function openInspector(url) {
  const socket = new WebSocket(url);
  await once(socket, "open", { signal: AbortSignal.timeout(10_000) });
  const waiting = [];
  socket.addEventListener("message", ({ data }) => {
    const reply = JSON.parse(data);
    waiting[reply.id]?.(reply);
  });
  socket.addEventListener("close", () => {
    for (const settle of waiting) settle({ error: { message: "the inspector has closed" } });
  });
  return {
    close: () => socket.close(),
    send: (method, params = {}) =>
      new Promise((resolve, reject) => {
        const id =
          waiting.push(({ result, error }) => (error ? reject(new Error(error.message)) : resolve(result))) - 1;
        socket.send(JSON.stringify({ id, method, params }));
      }),
  };
}
