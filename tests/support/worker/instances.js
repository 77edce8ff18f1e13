// Runs in workerd before the built Worker, to get at the memory of each wasm instance that it makes.

const latest = {};
let exhaustsNextSandbox = false;

WebAssembly.Instance = class extends WebAssembly.Instance {
  constructor(module, imports) {
    super(module, imports);
    // Only the generated glue gives its imports no prototype.
    const name = Object.getPrototypeOf(imports) ? "sandbox" : "main";
    latest[name] = new WeakRef(this.exports.memory);
    if (name === "sandbox" && exhaustsNextSandbox) fill(this.exports.memory);
    exhaustsNextSandbox = false;
  }
};

function fill(memory) {
  try {
    for (;;) memory.grow(1);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
  }
}

/**
 * Takes all the memory that an instance could still get, so that its next large allocation really traps.
 * `sandboxes` is the present sandbox and the one that replaces it.
 */
export function exhaust(name) {
  exhaustsNextSandbox = name === "sandboxes";
  fill(latest[name === "main" ? "main" : "sandbox"].deref());
}
