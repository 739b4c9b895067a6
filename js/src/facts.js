// Answers to the component's questions about what lies outside its folder.

/** @import { Fact, Listing, Need, Place } from "../generated/interfaces/intent-review-core-types.js" */
import * as fs from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

const MAX_TEXT = 1 << 20;
const MAX_LINKS = 40;

export function dataHome() {
  return process.env.XDG_DATA_HOME || join(homedir(), ".local/share");
}

export function dataDirectory() {
  return process.env.INTENT_REVIEW_HOME || join(dataHome(), "intent-review");
}

/**
 * Leaves the time of an event for `intent-review doctor`, if the program is installed.
 * @param {string} harness
 * @param {string} event
 */
export function markSeen(harness, event) {
  const seen = join(dataDirectory(), "seen");
  // Both fail harmlessly: the folder is there already, or its parent is not.
  fs.mkdir(seen, 0o700, () => fs.writeFile(join(seen, `${harness}.${event}`), "", () => {}));
}

/** The key with which `intent-review trust` seals config.toml. Empty until the command line has made one. */
export function userKey() {
  const file = join(dataDirectory(), "user-key");
  return fs.existsSync(file) ? fs.readFileSync(file, "utf8").trim() : "";
}

/**
 * Resolves symlinks as far as the path exists, a link to a missing file too.
 * @param {string} path
 * @returns {string}
 */
export function realPath(path, links = MAX_LINKS) {
  if (fs.existsSync(path)) return fs.realpathSync(path);
  const folder = realPath(dirname(path), links);
  const leaf = join(folder, basename(path));
  const dangling = links > 0 && fs.lstatSync(leaf, { throwIfNoEntry: false })?.isSymbolicLink();
  return dangling ? realPath(resolve(folder, fs.readlinkSync(leaf)), links - 1) : leaf;
}

/** @type {(path: string, projectRoot: string) => Place} */
function locate(path, projectRoot) {
  const real = realPath(path);
  const found = fs.statSync(real, { throwIfNoEntry: false });
  const kind = !found ? "missing" : found.isDirectory() ? "folder" : "file";
  return { real, kind, root: `${real}/`.startsWith(`${projectRoot}/`) ? projectRoot : undefined };
}

/** @param {Listing} listing */
function list({ folder, depth, skip, limit }) {
  const names = [];
  const queue = [{ prefix: "", level: 1 }];
  for (const { prefix, level } of queue) {
    for (const entry of fs.readdirSync(join(folder, prefix), { withFileTypes: true })) {
      if (names.length === limit) return names;
      const name = prefix + entry.name + (entry.isDirectory() ? "/" : "");
      names.push(name);
      if (entry.isDirectory() && level < depth && !skip.includes(entry.name)) {
        queue.push({ prefix: name, level: level + 1 });
      }
    }
  }
  return names;
}

/** @type {(path: string) => Fact} */
function readText(path) {
  const found = fs.statSync(path);
  if (!found.isFile() || found.size > MAX_TEXT) return { tag: "unavailable" };
  return { tag: "text", val: fs.readFileSync(path, "utf8") };
}

/**
 * @param {Need} need
 * @param {string} projectRoot
 * @param {string} [forkedFrom]
 * @returns {Promise<Fact>}
 */
export async function find(need, projectRoot, forkedFrom) {
  try {
    switch (need.tag) {
      case "locate":
        return { tag: "place", val: locate(need.val, projectRoot) };
      case "list-folder":
        return { tag: "entries", val: list(need.val) };
      case "read-text":
        return readText(need.val);
      case "wait":
        return { tag: "flag", val: await sleep(need.val, true) };
      case "parent-session":
        return forkedFrom ? { tag: "text", val: forkedFrom } : { tag: "unavailable" };
      default:
        return { tag: "unavailable" };
    }
  } catch {
    // A path that cannot be read is judged by its spelling.
    return { tag: "unavailable" };
  }
}
