// The questions about snapshots and about a call's result. The intent-review program answers the former.

/** @import { Event } from "../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Fact } from "../generated/interfaces/intent-review-core-types.js" */
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { dataDirectory } from "./facts.js";

const LIMITS = { maxBuffer: 256 << 20, timeout: 120_000 };

/** @type {(name: string, question: string, projectRoot: string) => Promise<Fact>} */
function ask(name, question, projectRoot) {
  const program = join(dataDirectory(), "bin/intent-review");
  if (!existsSync(program)) {
    return Promise.resolve({ tag: "failed", val: "the program is missing; run `intent-review init --host opencode`" });
  }
  return new Promise((settle) => {
    const child = execFile(program, ["answer", name, projectRoot], LIMITS, (error, stdout, stderr) => {
      if (error) settle({ tag: "failed", val: stderr.trim().replace(/^error: /, "") || error.message });
      else settle(stdout ? { tag: "text", val: stdout } : { tag: "unavailable" });
    });
    // If the program has gone without reading, the callback above hears of that.
    child.stdin?.on("error", () => {}).end(question);
  });
}

/**
 * Replaces each text in a tool's result, in place.
 * @param {any} result
 * @param {(text: string) => string} change
 */
function eachText(result, change) {
  for (const [key, value] of Object.entries(result ?? {})) {
    if (typeof value === "string") result[key] = change(value);
    else if (typeof value === "object") eachText(value, change);
  }
}

/**
 * @param {[string, string]} need the question's name, and the question as JSON
 * @param {string} projectRoot
 * @param {unknown} result what the call returned, if one has just ended
 * @returns {Promise<Fact>}
 */
export async function answer([name, question], projectRoot, result) {
  if (name === "output") {
    /** @type {string[]} */
    const texts = [];
    eachText(result, (text) => {
      texts.push(text);
      return text;
    });
    return { tag: "text", val: JSON.stringify(texts.join("\n").toWellFormed()) };
  }
  if (name === "mask") {
    for (const [hidden, shown] of JSON.parse(question).replacements) {
      eachText(result, (text) => text.split(hidden).join(shown));
    }
    return { tag: "text", val: JSON.stringify("done") };
  }
  return ask(name, question, projectRoot);
}

/**
 * What another session must know of this event, to tell our changes from its own.
 * @param {Event} event
 */
export function activityOf({ session, agent, kind }) {
  if (kind.tag === "stop") return { session, agent, step: "idle" };
  if (kind.tag !== "before-call" && kind.tag !== "after-call") return;
  const { id, cwd, action } = kind.tag === "before-call" ? kind.val : kind.val.call;
  const file = action.tag === "write" || action.tag === "edit" ? resolve(cwd, action.val.path) : undefined;
  if (!file && !["shell", "patch", "other"].includes(action.tag)) return;
  if (kind.tag === "before-call") return { session, agent, step: "start", call: id, file };
  const detaches = action.tag === "shell" && /[^&]&(\s|$)/.test(action.val.command);
  return { session, agent, step: "end", call: id, runs_on: detaches };
}

/** @type {(activity: object | undefined, projectRoot: string) => Promise<void>} */
export async function report(activity, projectRoot) {
  const isWatched = existsSync(join(dataDirectory(), "snapshots/activity"));
  if (activity && isWatched) await ask("activity", JSON.stringify(activity), projectRoot);
}
