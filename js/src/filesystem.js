// The part of wasi:filesystem that the component calls, over one folder.
// jco's own is an npm package that starts a worker thread, and a plugin must stand alone.

/** @import { DescriptorFlags, DirectoryEntry, OpenFlags, PathFlags } from "../generated/interfaces/wasi-filesystem-types.js" */
import * as fs from "node:fs";
import { isAbsolute, join } from "node:path";

const { O_CREAT, O_DIRECTORY, O_EXCL, O_NONBLOCK, O_RDONLY, O_RDWR, O_TRUNC } = fs.constants;
const MAX_READ = 1 << 20;

/** @type {Record<string, string>} */
const ERROR_CODES = {
  EACCES: "access",
  EDQUOT: "quota",
  EEXIST: "exist",
  EISDIR: "is-directory",
  ENOENT: "no-entry",
  ENOSPC: "insufficient-space",
  ENOTDIR: "not-directory",
  ENOTEMPTY: "not-empty",
  ENOTSUP: "unsupported",
  EPERM: "not-permitted",
  EROFS: "read-only",
};

/**
 * Gives the component a failure as an `error-code`. Any other exception would be a trap.
 * @template T
 * @param {() => T} operation
 */
function attempt(operation) {
  try {
    return operation();
  } catch (error) {
    const code = /** @type {NodeJS.ErrnoException} */ (error).code ?? "";
    throw Object.assign(new Error(code), { payload: ERROR_CODES[code] ?? "io" });
  }
}

class DirectoryEntryStream {
  /** @param {fs.Dirent[]} entries */
  constructor(entries) {
    this.entries = entries;
  }

  /** @returns {DirectoryEntry | undefined} */
  readDirectoryEntry() {
    const entry = this.entries.pop();
    if (!entry) return undefined;
    return { name: entry.name, type: entry.isFile() ? "regular-file" : entry.isDirectory() ? "directory" : "unknown" };
  }
}

class Descriptor {
  /**
   * @param {string} path
   * @param {number} handle
   */
  constructor(path, handle) {
    this.path = path;
    this.handle = handle;
  }

  /**
   * Refuses every symlink, since the component makes none and a cloned project could bring one.
   * @param {string} relative
   */
  beneath(relative) {
    let path = this.path;
    for (const name of relative.split("/")) {
      path = join(path, name);
      if (isAbsolute(relative) || name === ".." || fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) {
        throw Object.assign(new Error(`${relative} may lead out of the folder`), { code: "EPERM" });
      }
    }
    return path;
  }

  /** @type {(_: PathFlags, path: string, how: OpenFlags, mode: DescriptorFlags) => Descriptor} */
  openAt(_, path, how, mode) {
    let flags = O_NONBLOCK | (mode.write ? O_RDWR : O_RDONLY);
    if (how.create) flags |= O_CREAT;
    if (how.directory) flags |= O_DIRECTORY;
    if (how.exclusive) flags |= O_EXCL;
    if (how.truncate) flags |= O_TRUNC;
    return attempt(() => {
      const full = this.beneath(path);
      return new Descriptor(full, fs.openSync(full, flags, 0o600));
    });
  }

  /** @type {(length: bigint, offset: bigint) => [Uint8Array, boolean]} */
  read(length, offset) {
    const buffer = new Uint8Array(Math.min(Number(length), MAX_READ));
    const count = attempt(() => fs.readSync(this.handle, buffer, 0, buffer.length, Number(offset)));
    return [buffer.subarray(0, count), count === 0];
  }

  /** @type {(bytes: Uint8Array, offset: bigint) => bigint} */
  write(bytes, offset) {
    return BigInt(attempt(() => fs.writeSync(this.handle, bytes, 0, bytes.length, Number(offset))));
  }

  sync() {
    attempt(() => fs.fsyncSync(this.handle));
  }

  readDirectory() {
    return new DirectoryEntryStream(attempt(() => fs.readdirSync(this.path, { withFileTypes: true })));
  }

  /** @param {string} path */
  createDirectoryAt(path) {
    attempt(() => fs.mkdirSync(this.beneath(path), 0o700));
  }

  /** @param {string} path */
  removeDirectoryAt(path) {
    attempt(() => fs.rmdirSync(this.beneath(path)));
  }

  /** @type {(_: PathFlags, from: string, folder: Descriptor, to: string) => void} */
  linkAt(_, from, folder, to) {
    attempt(() => fs.linkSync(this.beneath(from), folder.beneath(to)));
  }

  /** @type {(from: string, folder: Descriptor, to: string) => void} */
  renameAt(from, folder, to) {
    attempt(() => fs.renameSync(this.beneath(from), folder.beneath(to)));
  }

  /** @param {string} path */
  unlinkFileAt(path) {
    attempt(() => fs.unlinkSync(this.beneath(path)));
  }

  [Symbol.dispose]() {
    fs.closeSync(this.handle);
  }
}

/**
 * Creates the folder if need be, and returns the component's imports with it as the only preopen.
 * @param {string} folder
 */
export function preopen(folder) {
  if (fs.lstatSync(folder, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new Error(`${folder} is a symlink. Replace it with a real folder`);
  }
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const getDirectories = () => [[new Descriptor(folder, fs.openSync(folder, O_RDONLY | O_DIRECTORY)), "state"]];
  return {
    "wasi:filesystem/types": { Descriptor, DirectoryEntryStream },
    "wasi:filesystem/preopens": { getDirectories },
  };
}
