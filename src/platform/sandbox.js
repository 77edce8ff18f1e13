// Holds bodies and long texts, and runs tasks on them in a second instance of the Worker's module. See sandbox.rs.

import module from "../../build/index_bg.wasm";
import { instantiateAlone } from "./instance.js";

/** More than any task's answer, which goes into the main instance. */
const LARGEST_ANSWER = 6 << 20;

/** @type {import("./instance.js").Instance | undefined} */
let kept;
/** Views of what the last task wrote. @type {Uint8Array[]} */
let written = [];

/**
 * Frees the bytes now. Left to the collector, dead buffers would pile up to several times the budget.
 * @param {Uint8Array} bytes
 */
export function release(bytes) {
  /** @type {ArrayBuffer} */ (bytes.buffer).transfer(0);
}

/** @returns {number} The bytes of the sandbox's memory. */
export function size() {
  return kept?.memory.buffer.byteLength ?? 0;
}

/**
 * Wasm memory never shrinks, so an instance that has grown too large is let go.
 * @param {number} largest
 */
export function keepWithin(largest) {
  if (size() > largest) kept = undefined;
}

export class Pieces {
  /** @type {Uint8Array[]} */
  #pieces = [];

  /** @param {Uint8Array} bytes */
  push(bytes) {
    this.#pieces.push(bytes.slice());
  }

  /**
   * Fills `target` with the bytes from `start` on.
   * @param {number} start
   * @param {Uint8Array} target
   */
  read(start, target) {
    let at = -start;
    for (const piece of this.#pieces) {
      if (at >= target.length) break;
      if (at + piece.length > 0) target.set(piece.subarray(Math.max(0, -at), target.length - at), Math.max(0, at));
      at += piece.length;
    }
  }

  /** @param {number} count */
  discard(count) {
    let left = count;
    while (this.#pieces.length > 0 && this.#pieces[0].length <= left) {
      const [piece] = this.#pieces.splice(0, 1);
      left -= piece.length;
      release(piece);
    }
  }

  /**
   * A trap has to be caught here: wasm cannot catch one, so it would go on through the main instance.
   * @param {Uint8Array} task
   * @param {number} input
   * @returns {Uint8Array | undefined} A view of the answer.
   */
  run(task, input) {
    const isReused = kept !== undefined;
    written = [];
    try {
      const instance = kept ?? instantiateAlone(module);
      // Not kept while it runs, so that one which traps is never used again.
      kept = undefined;
      const address = instance.sandbox_input(task.length + input);
      new Uint8Array(instance.memory.buffer).set(task, address);
      this.read(0, new Uint8Array(instance.memory.buffer, address + task.length, input));
      const directory = instance.sandbox_perform(task.length);
      const { buffer } = instance.memory;
      const places = new Uint32Array(buffer, directory, 6);
      const [answer, ...rest] = [0, 2, 4].map((index) => new Uint8Array(buffer, places[index], places[index + 1]));
      [kept, written] = [instance, rest];
      return answer.length > 0 && answer.length <= LARGEST_ANSWER ? answer : undefined;
    } catch {
      // Earlier tasks may have left its memory in pieces too small for this one.
      return isReused ? this.run(task, input) : undefined;
    }
  }

  /** @returns {number} */
  writtenLength() {
    return written.reduce((total, piece) => total + piece.length, 0);
  }

  pushWritten() {
    for (const piece of written.splice(0)) this.push(piece);
  }
}
