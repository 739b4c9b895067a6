// Brings our text to the model.
//
// pi's own ways to add a message either start a request or come one request late, depending on what the agent is doing.
// So a note is put into the very next request, after its last message, and keeps that place in later ones.

/** @import { ExtensionAPI, SessionEntry } from "@earendil-works/pi-coding-agent" */
/** @import { Message } from "./wire.js" */
import { joined } from "../text.js";

/** @typedef {{ session: string, after: string, text: string }} Note */

/** The `customType` of our messages and session entries. */
export const OURS = "intent-review";

/** @type {(message: Message) => string} */
const keyOf = (message) => `${message.role} ${message.timestamp} ${"toolCallId" in message ? message.toolCallId : ""}`;

/** @type {(text: string, timestamp: number) => Message} */
export const hidden = (text, timestamp) => ({
  role: "custom",
  customType: OURS,
  content: text,
  display: false,
  timestamp,
});

export class Notes {
  #pi;
  #session;
  #placed;
  #waiting = "";

  /**
   * @param {ExtensionAPI} pi
   * @param {string} session
   * @param {SessionEntry[]} entries which hold the notes of earlier runs, and those of the session that this one forked from
   */
  constructor(pi, session, entries) {
    this.#pi = pi;
    this.#session = session;
    const saved = entries.flatMap((entry) =>
      entry.type === "custom" && entry.customType === OURS ? [entry.data] : [],
    );
    this.#placed = /** @type {Note[]} */ (saved).filter((note) => typeof note?.text === "string");
  }

  /** Whether we have spoken in this very session, and not only in one that it was copied from. */
  get hasOwn() {
    return this.#placed.some((note) => note.session === this.#session);
  }

  /** @param {string | undefined} text */
  add(text) {
    this.#waiting = joined(this.#waiting, text);
  }

  /**
   * The messages of a request, with the notes among them. A note goes when a compaction takes its message.
   * @param {Message[]} messages
   */
  among(messages) {
    const last = messages.at(-1);
    if (last && this.#waiting) {
      const note = { session: this.#session, after: keyOf(last), text: this.#waiting };
      this.#waiting = "";
      this.#placed.push(note);
      this.#pi.appendEntry(OURS, note);
    }
    const after = Map.groupBy(this.#placed, (note) => note.after);
    return messages.flatMap((message) => {
      const notes = after.get(keyOf(message)) ?? [];
      after.delete(keyOf(message));
      return [message, ...notes.map((note) => hidden(note.text, message.timestamp))];
    });
  }
}
