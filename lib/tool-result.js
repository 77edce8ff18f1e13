// Adds to a tool's result what only this side of the runtime knows.

/** @typedef {import("@modelcontextprotocol/client").CallToolResult} ToolResult */

/**
 * Each form of a result is complete by itself, so the addition goes into whichever this one has.
 * @param {ToolResult} result
 * @param {string} line
 * @param {(object: {warnings?: string[], jobs?: object[]}) => object} fields
 */
export function extend(result, line, fields) {
  const [block] = result.content;
  if (block?.type !== "text") return;
  if (result.structuredContent) {
    result.structuredContent = { ...result.structuredContent, ...fields(result.structuredContent) };
    block.text = JSON.stringify(result.structuredContent);
  } else {
    block.text = `${block.text.trimEnd()}\n\n${line}`;
  }
}

/**
 * @param {ToolResult} result
 * @param {string} warning
 */
export function warn(result, warning) {
  extend(result, warning, ({ warnings = [] }) => ({ warnings: [...warnings, warning] }));
}
