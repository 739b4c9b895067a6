// Runs intent-review.wasm on JavaScript's WebAssembly, which knows only core modules.
//
// generated/ is what jco makes of the WIT alone: the glue for an empty stand-in component. Here the
// real component's core module takes the stand-in's place, so the glue outlasts every rebuild.

/** @import { Event, Verdict } from "../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Answer, Fact, Need } from "../generated/interfaces/intent-review-core-types.js" */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { instantiate } from "../generated/review.js";
import { userKey } from "./facts.js";
import { preopen } from "./filesystem.js";

const ROUNDS = 64;
const HEADER_BYTES = 8;
const CORE_MODULE_SECTION = 1;

/**
 * The component's first core module, which holds all its code.
 * @param {Uint8Array<ArrayBuffer>} component
 */
function mainModule(component) {
  for (let at = HEADER_BYTES; at < component.length; ) {
    const section = component[at++];
    let size = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      size += (component[at] & 0x7f) * 2 ** shift;
      more = component[at++] > 0x7f;
    }
    if (section === CORE_MODULE_SECTION) return new WebAssembly.Module(component.subarray(at, at + size));
    at += size;
  }
  throw new Error("intent-review.wasm is not a component");
}

/**
 * Instantiates a module that has wit-bindgen's names for glue that uses the standard's (`cm32p2`).
 * @param {WebAssembly.Module} module
 * @param {Record<string, any>} offered
 */
function instantiateRenamed(module, offered) {
  /** @param {string} id */
  const standard = (id) => `cm32p2|${id.replace(/(@0\.\d+)\.\d+/, "$1").replace("#", "|")}`;
  /** @type {Record<string, WebAssembly.ModuleImports>} */
  const imports = {};
  for (const { module: from, name } of WebAssembly.Module.imports(module)) {
    imports[from] ??= {};
    imports[from][name] = offered[standard(from)][name.replace(/^\[resource-drop\](.*)/, "$1_drop")];
  }
  const own = new WebAssembly.Instance(module, imports).exports;
  /** @type {WebAssembly.Exports} */
  const exports = { cm32p2_memory: own.memory, cm32p2_realloc: own.cabi_realloc, cm32p2_initialize() {} };
  for (const [name, value] of Object.entries(own)) {
    exports[standard(name.replace(/^cabi_post_(.*)/, "$1_post"))] = value;
  }
  return { exports };
}

/** The component, for one project. */
export class Review {
  /** @type {Record<string, WebAssembly.Module>} */
  #modules = {};

  /**
   * @param {string | URL} component
   * @param {string} projectRoot
   */
  constructor(component, projectRoot) {
    this.component = component;
    this.projectRoot = projectRoot;
  }

  /** @param {string} name */
  #module(name) {
    this.#modules[name] ??=
      name === "review.core.wasm"
        ? mainModule(readFileSync(this.component))
        : new WebAssembly.Module(readFileSync(new URL(`../generated/${name}`, import.meta.url)));
    return this.#modules[name];
  }

  /**
   * Decides an event in a new instance, so that neither a trap nor a large input outlasts it.
   * @param {Event} event
   * @param {(need: Need) => Fact | Promise<Fact>} find answers the component's questions
   * @param {string} projectRoot for a session whose project is another by now
   * @returns {Promise<Verdict>}
   */
  async decide(event, find, projectRoot = this.projectRoot) {
    const main = this.#module("review.core.wasm");
    const { hooks } = instantiate(
      (name) => this.#module(name),
      /** @type {any} jco's types give the imports' names with versions; its code reads them without. */ (
        preopen(join(projectRoot, ".intent-review"))
      ),
      (module, imports) =>
        module === main ? instantiateRenamed(module, imports) : new WebAssembly.Instance(module, imports),
    );
    /** @type {Answer[]} */
    const answers = [];
    const known = { now: BigInt(Date.now()), projectRoot, userKey: userKey(), answers };
    for (let round = 1; round <= ROUNDS; round++) {
      const progress = hooks.decide({ ...known, lastRound: round === ROUNDS }, event);
      if (progress.tag === "decided") return progress.val;
      for (const { key, need } of progress.val) answers.push({ key, fact: await find(need) });
    }
    throw new Error("the component asked a question in the last round");
  }
}
