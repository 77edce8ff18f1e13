// Instantiates the Worker's own module a second time and calls the parser in it. See sandbox.rs.

import module from "../../build/index_bg.wasm";

/**
 * @typedef {object} Sandbox
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} sandbox_input
 * @property {(labelLength: number) => number} sandbox_parse
 */

/** Wasm memory never shrinks, so an instance that has grown past this is let go. */
const LARGEST_KEPT = 40 << 20;

/** @type {Sandbox | undefined} */
let kept;

/**
 * The parsers need nothing from outside, so every import does nothing.
 * @returns {Sandbox}
 */
function instantiate() {
  /** @type {Record<string, Record<string, WebAssembly.ImportValue>>} */
  const imports = {};
  for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
    imports[from] ??= {};
    imports[from][name] = kind === "function" ? () => 0 : Reflect.get(WebAssembly, "JSTag");
  }
  return /** @type {Sandbox} */ (/** @type {unknown} */ (new WebAssembly.Instance(module, imports).exports));
}

/**
 * A trap has to be caught here: wasm cannot catch one, so it would go on through the main instance.
 * @param {Uint8Array} label
 * @param {Uint8Array[]} chunks
 * @returns {Uint8Array[] | undefined}
 */
export function run(label, chunks) {
  try {
    return parse(label, chunks);
  } catch {
    return undefined;
  }
}

/**
 * @param {Uint8Array} label
 * @param {Uint8Array[]} chunks
 * @returns {Uint8Array[]}
 */
function parse(label, chunks) {
  const sandbox = kept ?? instantiate();
  // Not kept while it runs, so that one which traps is never used again.
  kept = undefined;
  const parts = [label, ...chunks];
  let address = sandbox.sandbox_input(parts.reduce((total, part) => total + part.length, 0));
  for (const part of parts) {
    new Uint8Array(sandbox.memory.buffer).set(part, address);
    address += part.length;
  }
  const directory = sandbox.sandbox_parse(label.length);
  const { buffer } = sandbox.memory;
  const [outcome, outcomeLength, text, textLength] = new Uint32Array(buffer, directory, 4);
  kept = buffer.byteLength <= LARGEST_KEPT ? sandbox : undefined;
  return [new Uint8Array(buffer, outcome, outcomeLength), new Uint8Array(buffer, text, textLength)];
}

/** @returns {number} */
export function bytes() {
  return kept?.memory.buffer.byteLength ?? 0;
}
