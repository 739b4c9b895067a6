// Takes an event to the component, answers its questions, and shows the user its notices.
// A harness's own folder only turns its events into ours, and our verdicts into its replies.

/** @import { EventKind, Verdict } from "../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Fact, Need } from "../generated/interfaces/intent-review-core-types.js" */
import { homedir, tmpdir } from "node:os";
import { Review } from "./component.js";
import { find, markSeen } from "./facts.js";
import { activityOf, answer, chatAnswer, keepSafe, report, ruling } from "./program.js";
import { Project } from "./project.js";
import { mask, output } from "./result.js";
import { afterFailure, PASS, PAUSED, RESUMED, switchIn, withhold } from "./trouble.js";

/**
 * @typedef {object} Harness
 * @property {string} name The value of `--host`.
 * @property {boolean} attended
 * @property {boolean} canAsk
 * @property {boolean} judgesSideBySide It reports the calls of one response at once, so one can wait for another.
 * @property {string[]} notesFolders Where its agent keeps plans and memory.
 * @property {(text: string) => void} show Tells the user, and not the model.
 */

/**
 * Whose event it is.
 * @typedef {object} Speaker
 * @property {string} id The conversation's. A subagent has its parent's.
 * @property {string} [agent]
 * @property {string} [forkedFrom]
 * @property {boolean} [planning]
 * @property {() => Promise<string | undefined>} lastReply The agent's last message of the turn that is ending.
 */

/** The room of an event whose context reaches the model. Neither harness cuts what a plugin adds. */
export const ROOM = 2 ** 32 - 1;

/** @type {Fact} */
const UNAVAILABLE = { tag: "unavailable" };

export const isSwitchedOff = () => process.env.INTENT_REVIEW_OFF === "1";

/** Reviews the sessions that start in one folder. */
export class Reviewer {
  #harness;
  #project;
  #review;
  /** @type {Set<string>} The sessions that the user has paused while the component could not record that. */
  #paused = new Set();

  /**
   * @param {string} directory
   * @param {Harness} harness
   */
  constructor(directory, harness) {
    this.#harness = harness;
    this.#project = new Project(directory);
    this.#review = new Review(new URL("../intent-review.wasm", import.meta.url), this.#project.root);
  }

  /**
   * Decides an event. A failure becomes a verdict too, and the user has been shown whatever is meant for them.
   * @param {Speaker | Promise<Speaker>} speaker
   * @param {EventKind} kind
   * @param {number} room
   * @param {unknown} [result] what the call returned, which the component may have us change in place
   * @returns {Promise<Verdict>}
   */
  async tell(speaker, kind, room = 0, result = undefined) {
    const { name, show } = this.#harness;
    const verdict = await Promise.resolve(speaker)
      .then((known) => this.#unlessPaused(known, kind, room, result))
      .catch((error) => afterFailure(name, kind, error));
    const told = verdict.notice ?? verdict.alert;
    if (told) show(told);
    if (verdict.decision.tag === "withhold") show(verdict.decision.val);
    return verdict;
  }

  /** @type {(speaker: Speaker, kind: EventKind, room: number, result: unknown) => Promise<Verdict>} */
  async #unlessPaused(speaker, kind, room, result) {
    const typed = kind.tag === "message" && kind.val.origin === "typed" ? kind.val.text : "";
    const wanted = switchIn(typed);
    const wasPaused = wanted === "resume" && this.#paused.delete(speaker.id);
    if (this.#paused.has(speaker.id)) return wanted ? PAUSED : PASS;
    const deciding = this.#decide(speaker, kind, room, result);
    if (wanted !== "pause" && !wasPaused) return deciding;
    const verdict = await deciding.catch(() => PASS);
    if (verdict.decision.tag === "withhold") return verdict;
    if (wasPaused) return RESUMED;
    this.#paused.add(speaker.id);
    return PAUSED;
  }

  /** @type {(speaker: Speaker, kind: EventKind, room: number, result: unknown) => Promise<Verdict>} */
  async #decide(speaker, kind, room, result) {
    const { name, attended, canAsk, notesFolders, show } = this.#harness;
    const root = this.#project.rootFor(speaker.id, speaker.forkedFrom, show);
    if (kind.tag === "message" && kind.val.origin === "typed") {
      const shown = await chatAnswer(kind.val.text, speaker.id, root);
      if (shown) return withhold(shown);
    }
    const scratchFolders = [tmpdir(), "/tmp", ...notesFolders];
    const harness = { name, attended, canAsk, reportsBatches: false, scratchFolders, home: homedir() };
    const { id: session, agent, planning = false } = speaker;
    const event = { session, agent, harness, room, planning, kind };
    const verdict = await this.#review.decide(event, (need) => this.#meet(need, root, speaker, result), root);
    await keepSafe(root, kind.tag === "start");
    if (verdict.decision.tag !== "deny" && verdict.decision.tag !== "substitute") await report(activityOf(event), root);
    markSeen(name, kind.tag);
    return verdict;
  }

  /** @type {(need: Need, root: string, speaker: Speaker, result: unknown) => Promise<Fact>} */
  async #meet(need, root, speaker, result) {
    if (need.tag === "wait" && !this.#harness.judgesSideBySide) return UNAVAILABLE;
    if (need.tag === "policy") return ruling(need.val, root);
    if (need.tag !== "other") return find(need, root, speaker.forkedFrom);
    switch (need.val[0]) {
      case "output":
        return output(result);
      case "mask":
        return mask(result, need.val[1]);
      case "reply": {
        const reply = await speaker.lastReply();
        return reply === undefined ? UNAVAILABLE : { tag: "text", val: JSON.stringify(reply.toWellFormed()) };
      }
      case "task-pane":
        return UNAVAILABLE;
      default:
        return answer(need.val, root);
    }
  }
}
