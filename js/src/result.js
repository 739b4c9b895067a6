// The questions about a call's result, which is any object with texts in it.

/** @import { Fact } from "../generated/interfaces/intent-review-core-types.js" */

/**
 * Replaces each text in a tool's result, in place.
 * @param {any} result
 * @param {(text: string) => string} change
 */
function eachText(result, change) {
  for (const [key, value] of Object.entries(result ?? {})) {
    if (typeof value === "object") eachText(value, change);
    if (typeof value !== "string") continue;
    const changed = change(value);
    // A tool may have frozen a part of its result.
    if (changed !== value) result[key] = changed;
  }
}

/** @type {(result: unknown) => Fact} */
export function output(result) {
  /** @type {string[]} */
  const texts = [];
  eachText(result, (text) => {
    texts.push(text);
    return text;
  });
  return { tag: "text", val: JSON.stringify(texts.join("\n").toWellFormed()) };
}

/** @type {(result: unknown, question: string) => Fact} */
export function mask(result, question) {
  for (const [hidden, shown] of JSON.parse(question).replacements) {
    eachText(result, (text) => text.split(hidden).join(shown));
  }
  return { tag: "text", val: JSON.stringify("done") };
}
