// An instance of the Worker's module with no Worker around it.

/**
 * @typedef {object} Instance
 * @property {WebAssembly.Memory} memory
 * @property {(length: number) => number} sandbox_input
 * @property {(taskLength: number) => number} sandbox_perform
 * @property {() => number} sandbox_manifest
 */

/**
 * These exports need nothing from outside, so every import does nothing.
 * @param {WebAssembly.Module} module
 * @returns {Instance}
 */
export function instantiateAlone(module) {
  /** @type {Record<string, Record<string, WebAssembly.ImportValue>>} */
  const imports = {};
  for (const { module: from, name, kind } of WebAssembly.Module.imports(module)) {
    imports[from] ??= {};
    imports[from][name] = kind === "function" ? () => 0 : Object(WebAssembly).JSTag;
  }
  return /** @type {Instance} */ (/** @type {unknown} */ (new WebAssembly.Instance(module, imports).exports));
}
