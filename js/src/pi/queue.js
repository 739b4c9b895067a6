// The messages that were sent while the agent was working, and that pi has not yet given to the model.
//
// A review must not open before the model can see its message, and the user may still take that back. But when pi
// delivers a message it no longer says who sent it, and has expanded any template. So both are remembered here.

/** @import { InputEvent } from "@earendil-works/pi-coding-agent" */

export class Queue {
  /** @type {InputEvent[]} */
  #inputs = [];

  /** @param {InputEvent} input */
  push(input) {
    this.#inputs.push(input);
  }

  clear() {
    this.#inputs = [];
  }

  /**
   * The input that became this message. One whose text has changed is known by its turn: pi delivers steering first.
   * @param {string} delivered
   */
  take(delivered) {
    const input =
      this.#inputs.find(({ text }) => text === delivered) ??
      this.#inputs.find(({ streamingBehavior }) => streamingBehavior === "steer") ??
      this.#inputs[0];
    this.#inputs = this.#inputs.filter((other) => other !== input);
    return input;
  }
}
