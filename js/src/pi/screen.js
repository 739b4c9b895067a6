// Shows our notices to the user.

/** @import { ExtensionContext } from "@earendil-works/pi-coding-agent" */

export class Screen {
  #context;
  /** @type {string[]} The notices since the conversation last grew. */
  #latest = [];

  /** @param {ExtensionContext} context */
  constructor(context) {
    this.#context = context;
  }

  /** @param {string} text */
  show(text) {
    const { hasUI, mode, ui } = this.#context;
    if (!hasUI) return console.error(text);
    // In the terminal, a notice takes the place of one that came just before it.
    this.#latest = mode === "tui" ? [...this.#latest, text] : [text];
    ui.notify(this.#latest.join("\n"), "info");
  }

  conversationGrew() {
    this.#latest = [];
  }
}
