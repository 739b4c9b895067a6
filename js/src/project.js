// Finds the project of a session: the same one that the command line finds.

import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative } from "node:path";
import { realPath } from "./facts.js";

const STATE = ".intent-review";

/**
 * `start` and the folders above it, stopping below the home folder, whose `.git` is for dotfiles.
 * @param {string} start
 */
function upwards(start) {
  const home = realPath(homedir());
  const folders = [start];
  for (let at = start; ![at, dirname(at)].includes(home) && at !== dirname(at); at = dirname(at)) {
    folders.push(dirname(at));
  }
  return folders;
}

/** @type {(...parts: string[]) => boolean} */
const has = (...parts) => fs.existsSync(join(...parts));

/**
 * State alone makes no project inside another, because it would hide that one's pins.
 * @param {string} folder
 */
function isProject(folder) {
  if (has(folder, ".git")) return true;
  const config = join(folder, STATE, "config.toml");
  // Trusted pins stay in force after `git clean` has taken their file.
  if (!has(config)) return has(folder, STATE, "trust");
  try {
    return !fs.statSync(config).isFile() || /^\s*[^\s#]/m.test(fs.readFileSync(config, "utf8"));
  } catch {
    // The component reports why the file cannot be read.
    return true;
  }
}

/** @param {string} start */
function projectOf(start) {
  const folders = upwards(start);
  const isMarked = (/** @type {string} */ at) => has(at, STATE, at === start ? "" : "config.toml");
  return folders.find(isProject) ?? folders.find(isMarked) ?? start;
}

/** @param {string} folder */
function inode(folder) {
  try {
    return fs.statSync(folder, { bigint: true }).ino;
  } catch {
    return undefined;
  }
}

/**
 * What a folder that is gone may be called now. Our own process stays in a folder that is moved.
 * @param {string} root
 */
function otherNames(root) {
  let renamed = root;
  while (!has(dirname(renamed))) renamed = dirname(renamed);
  const beside = fs.readdirSync(dirname(renamed)).map((name) => join(dirname(renamed), name, relative(renamed, root)));
  return [...(has("/proc/self/cwd") ? upwards(fs.realpathSync("/proc/self/cwd")) : []), ...beside];
}

/** The project of the sessions that start in one folder. */
export class Project {
  /** The folders from the starting one up to the root, relative to the root. */
  #inner;
  #inode;
  /** @type {Map<string, string>} Where each session's state is, relative to the root. */
  #homes = new Map();
  #isLost = false;

  /** @param {string} directory */
  constructor(directory) {
    const start = fs.realpathSync(directory);
    this.root = projectOf(start);
    this.#inode = inode(this.root);
    this.#inner = upwards(start)
      .filter((folder) => folder.length > this.root.length)
      .map((folder) => relative(this.root, folder));
  }

  /**
   * A session whose state is in a folder that no longer counts as a project stays there.
   * @param {string} session
   * @param {string | undefined} forkedFrom
   * @param {(text: string) => void} show tells the user what they should know about where it is
   */
  rootFor(session, forkedFrom, show) {
    this.#follow(show);
    let home = this.#homes.get(session);
    if (home === undefined) {
      const keys = [session, forkedFrom].flatMap((id) => (id ? createHash("sha256").update(id).digest("hex") : []));
      const stores = (/** @type {string} */ at) => keys.some((key) => has(this.root, at, STATE, "sessions", key));
      home = ["", ...this.#inner].find(stores) ?? "";
      this.#homes.set(session, home);
      if (home) {
        show(
          `intent-review: this session's state is in ${join(this.root, home)}, so the standing rules of ` +
            `${this.root} do not apply to it. They apply to a new session.`,
        );
      }
    }
    return join(this.root, home);
  }

  /**
   * Finds the root again if it was renamed or moved.
   * @param {(text: string) => void} show
   */
  #follow(show) {
    if (has(this.root, STATE) || inode(this.root) === this.#inode) return;
    const moved = otherNames(this.root).find((folder) => inode(folder) === this.#inode && has(folder, STATE));
    if (moved) {
      this.root = fs.realpathSync(moved);
      show(`intent-review: the project has moved to ${this.root}, and its sessions' constraints came along.`);
    } else if (!this.#isLost && !has(this.root)) {
      show(
        `intent-review: this session's project, ${this.root}, does not exist any more, so its constraints are ` +
          "not enforced. If you moved it, resume the session in its new folder.",
      );
    }
    this.#isLost = !has(this.root);
  }
}
