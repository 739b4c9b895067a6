// The questions that the intent-review program answers, such as those about snapshots, shelves and policies.

/** @import { Event } from "../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Fact, PolicyRequest } from "../generated/interfaces/intent-review-core-types.js" */
import { execFile } from "node:child_process";
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { dataDirectory } from "./facts.js";

const LIMITS = { maxBuffer: 256 << 20, timeout: 120_000 };

/** @type {(name: string, question: string, projectRoot: string) => Promise<Fact>} */
function ask(name, question, projectRoot) {
  const program = join(dataDirectory(), "bin/intent-review");
  if (!existsSync(program)) {
    return Promise.resolve({ tag: "failed", val: "the program is missing; run `intent-review update`" });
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
 * @param {[string, string]} need the question's name, and the question as JSON
 * @param {string} projectRoot
 * @returns {Promise<Fact>}
 */
export async function answer([name, question], projectRoot) {
  if (name === "stamp" && JSON.parse(question).files.length === 0) return stamp(question, projectRoot);
  const fact = await ask(name, question, projectRoot);
  // A notice in English is better than one that says that the language could not be found.
  return name === "language" && fact.tag === "failed" ? { tag: "unavailable" } : fact;
}

/**
 * Has the program run a policy, because JavaScript cannot limit a component's running time or memory.
 * @type {(request: PolicyRequest, projectRoot: string) => Promise<Fact>}
 */
export async function ruling(request, projectRoot) {
  const fact = await ask("policy", JSON.stringify(request), projectRoot);
  if (fact.tag === "text") return { tag: "ruling", val: JSON.parse(fact.val) };
  return fact.tag === "failed" ? fact : { tag: "failed", val: "the program is too old; run `intent-review update`" };
}

/**
 * Whether a chat message may be one of our commands. Our notices show those in backticks, and people copy them too.
 * @param {string} message
 */
export function mayBeCommand(message) {
  return /^[\s`]*intent-review\s/.test(message);
}

/**
 * The program's answer to a message such as `intent-review status`, if it is one that only shows something.
 * @type {(message: string, session: string, projectRoot: string) => Promise<string | undefined>}
 */
export async function chatAnswer(message, session, projectRoot) {
  if (!mayBeCommand(message)) return;
  const fact = await ask("chat", JSON.stringify([session, message.toWellFormed()]), projectRoot);
  return fact.tag === "text" ? fact.val : undefined;
}

/**
 * A text that differs after any change to a file, or to the names in a folder.
 * @param {string} path
 */
function version(path) {
  try {
    const about = statSync(path, { bigint: true, throwIfNoEntry: false });
    return (
      about && `${[about.ino, about.size, about.mtimeNs, about.ctimeNs, about.isDirectory() && readdirSync(path)]}`
    );
  } catch (error) {
    return String(error);
  }
}

/** @type {Map<string, { paths: string[], seen: string, fact: Fact }>} */
const stamps = new Map();

/**
 * Every call asks for this, and starting the program takes milliseconds. So its answer is kept until
 * one of the files behind it changes.
 * @type {(question: string, projectRoot: string) => Promise<Fact>}
 */
async function stamp(question, projectRoot) {
  /** @param {string[]} paths */
  const look = (paths) => `${[existsSync(join(projectRoot, ".git")), paths.map(version)]}`;
  const kept = stamps.get(projectRoot);
  if (kept && kept.seen === look(kept.paths)) return kept.fact;
  const listed = await ask("stamped-paths", "", projectRoot);
  if (listed.tag !== "text") return ask("stamp", question, projectRoot);
  const paths = [...JSON.parse(listed.val), join(dataDirectory(), "user-key")];
  const seen = look(paths);
  const fact = await ask("stamp", question, projectRoot);
  if (fact.tag === "text") stamps.set(projectRoot, { paths, seen, fact });
  return fact;
}

/** @type {Map<string, string | undefined>} */
const guarded = new Map();

/**
 * Has the program guard the state against `git clean` and `git stash`, at a start and whenever
 * `.intent-review/` has gained or lost something.
 * @type {(projectRoot: string, isStart: boolean) => Promise<void>}
 */
export async function keepSafe(projectRoot, isStart) {
  const seen = version(join(projectRoot, ".intent-review"));
  if (!seen || (!isStart && seen === guarded.get(projectRoot))) return;
  await ask("keep-safe", "", projectRoot);
  guarded.set(projectRoot, seen);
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
