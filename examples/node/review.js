// intent-review in a Node program. First: npm ci && npm run transpile -- PATH/intent-review.wasm

/** @import { EventKind, Verdict } from "./generated/interfaces/intent-review-core-hooks.js" */
import { lstatSync, mkdirSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { WASIShim } from "@bytecodealliance/preview2-shim/instantiation";
import { instantiate } from "./generated/review.js";

const home = homedir();
const harness = { name: "node", attended: true, canAsk: false, reportsBatches: false, scratchFolders: [], home };

/** @param {string} name */
const coreModule = (name) => new WebAssembly.Module(readFileSync(new URL(`generated/${name}`, import.meta.url)));

/**
 * Returns a function that decides the project's events. If it throws, open the project again.
 * @param {string} project
 * @returns {(session: string, kind: EventKind, agent?: string) => Verdict}
 */
export function open(project) {
  const projectRoot = realpathSync(project);
  const state = join(projectRoot, ".intent-review");
  mkdirSync(state, { recursive: true, mode: 0o700 });
  if (lstatSync(state).isSymbolicLink()) throw new Error(`${state} is a symlink`);
  const wasi = new WASIShim({ sandbox: { preopens: { state }, env: {}, enableNetwork: false } });
  // jco's types name the imports with a version, and its code reads them without one.
  const imports = { ...wasi.getImportObject(), ...wasi.getImportObject({ asVersion: "0.2.0" }) };
  const { hooks } = instantiate(coreModule, imports);

  return (session, kind, agent) => {
    // With `lastRound` set, the component asks no questions.
    const situation = { now: BigInt(Date.now()), projectRoot, userKey: "", answers: [], lastRound: true };
    const progress = hooks.decide(situation, { session, agent, harness, room: 1_000_000, planning: false, kind });
    if (progress.tag !== "decided") throw new Error("the component asked a question in the last round");
    return progress.val;
  };
}
