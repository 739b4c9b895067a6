// The messages that were sent while the agent was working, and that pi has not yet given to the model.
//
// A review must not open before the model can see its message, and the user may still take that back. But when pi
// delivers a message it no longer says who sent it, and has expanded any template. So both are remembered here.

/** @import { InputEvent } from "@earendil-works/pi-coding-agent" */

export class Queue {
  /** @type {InputEvent[]} */
  #inputs = [];
  /** @type {InputEvent[]} These were probably taken back, so they are tried last. */
  #doubted = [];

  /** @param {InputEvent} input */
  push(input) {
    this.#inputs.push(input);
  }

  clear() {
    this.#inputs = [];
    this.#doubted = [];
  }

  /** pi's own queue is empty. But it counts an input only after every extension has seen it, so one may yet come. */
  doubt() {
    this.#doubted = [...this.#doubted, ...this.#inputs];
    this.#inputs = [];
  }

  /**
   * The input that became this message. One whose text has changed is known by its turn: pi delivers steering first.
   * @param {string} delivered
   */
  take(delivered) {
    const input =
      [...this.#inputs, ...this.#doubted].find(({ text }) => text === delivered) ??
      this.#inputs.find(({ streamingBehavior }) => streamingBehavior === "steer") ??
      this.#inputs[0] ??
      this.#doubted.at(-1);
    this.#inputs = this.#inputs.filter((other) => other !== input);
    this.#doubted = this.#doubted.filter((other) => other !== input);
    return input;
  }
}
