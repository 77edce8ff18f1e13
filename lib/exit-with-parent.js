// Loaded into a child process, so that it ends even when its parent is killed outright.
// Miniflare stops workerd on the way out.

if (process.send && !process.connected) process.exit();
process.on("disconnect", () => process.exit());
process.channel?.unref();
