// A runtime in a process of its own, which ends with its parent.

import { startRuntime } from "./runtime.js";

const { stop, ...addresses } = await startRuntime(JSON.parse(process.argv[2]), (log) => process.send({ log }));
process.on("disconnect", () => stop().finally(() => process.exit()));
process.send(addresses);
