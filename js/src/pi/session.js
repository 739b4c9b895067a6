// One session of pi. It reports events to the component and carries out its verdicts.

/** @import * as Pi from "@earendil-works/pi-coding-agent" */
/** @import { EventKind } from "../../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Call } from "../../generated/interfaces/intent-review-core-types.js" */
/** @import { Speaker } from "../reviewer.js" */
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { mayBeCommand } from "../program.js";
import { Reviewer, ROOM } from "../reviewer.js";
import { hidden, Notes, OURS } from "./notes.js";
import { Queue } from "./queue.js";
import { Screen } from "./screen.js";
import { textOf, toCall, typedText } from "./wire.js";

/**
 * The id in the first line of a session's file.
 * @type {(file: string) => string | undefined}
 */
function idIn(file) {
  try {
    return JSON.parse(readFileSync(file, "utf8").split("\n", 1)[0]).id;
  } catch {
    // The component tells the user that it does not know where the fork came from.
    return undefined;
  }
}

export class Session {
  #pi;
  #context;
  #screen;
  #notes;
  #reviewer;
  /** @type {Speaker} */
  #speaker;
  #queue = new Queue();
  /** @type {Map<string, Call>} Calls that were let through and have no result yet. */
  #running = new Map();
  /** Messages that arrive while the agent works belong to the turn that it is in. */
  #turn = randomUUID();
  #keptGoing = false;
  /** @type {string | undefined} */
  #lastReply;

  /**
   * @param {Pi.ExtensionAPI} pi
   * @param {Pi.ExtensionContext} context
   */
  constructor(pi, context) {
    const id = context.sessionManager.getSessionId();
    this.#pi = pi;
    this.#context = context;
    this.#screen = new Screen(context);
    this.#notes = new Notes(pi, id, context.sessionManager.getEntries());
    this.#speaker = { id, lastReply: async () => this.#lastReply };
    this.#reviewer = new Reviewer(context.cwd, {
      name: "pi",
      attended: context.hasUI,
      // A program that drives pi over RPC need not answer a dialog.
      canAsk: context.mode === "tui",
      judgesSideBySide: false,
      notesFolders: [],
      show: (text) => this.#screen.show(text),
    });
  }

  /** @type {(kind: EventKind, result?: unknown) => ReturnType<Reviewer["tell"]>} */
  async #tell(kind, result) {
    const verdict = await this.#reviewer.tell(this.#speaker, kind, ROOM, result);
    this.#notes.add(verdict.context);
    return verdict;
  }

  /** pi gives the same reason, "startup", for a new session, for `--continue` and for `--fork`. */
  async start() {
    const { sessionManager } = this.#context;
    const parent = this.#notes.hasOwn ? undefined : sessionManager.getHeader()?.parentSession;
    const hasHistory = sessionManager.getEntries().some((entry) => entry.type === "message");
    this.#speaker.forkedFrom = parent && idIn(parent);
    await this.#tell({ tag: "start", val: parent ? "forked" : hasHistory ? "resumed" : "fresh" });
  }

  async lostContext() {
    await this.#tell({ tag: "start", val: "compacted" });
  }

  async end() {
    await this.#tell({ tag: "end" });
  }

  /** @type {(input: Pi.InputEvent) => Promise<boolean>} Whether the model may have it. */
  async #report({ text, source }) {
    const origin = source === "extension" ? "generated" : "typed";
    const { decision } = await this.#tell({ tag: "message", val: { text: typedText(text), origin, turn: this.#turn } });
    return decision.tag !== "withhold";
  }

  /** @type {(input: Pi.InputEvent) => Promise<Pi.InputEventResult>} */
  async input(input) {
    if (!this.#context.hasPendingMessages()) {
      if (input.streamingBehavior) this.#queue.doubt();
      else this.#queue.clear();
    }
    if (!input.streamingBehavior) this.#turn = randomUUID();
    // `intent-review pause` must not wait. The component takes a message that it gets twice in a row for one.
    const isDue = !input.streamingBehavior || mayBeCommand(input.text);
    if (isDue && !(await this.#report(input))) return { action: "handled" };
    if (input.streamingBehavior) this.#queue.push(input);
    return { action: "continue" };
  }

  /** @type {(event: Pi.MessageEndEvent) => Promise<Pi.MessageEndEventResult | undefined>} */
  async messageEnded({ message }) {
    if (message.role === "assistant") this.#lastReply = textOf(message);
    if (message.role === "assistant" || message.role === "user") this.#screen.conversationGrew();
    if (message.role !== "user") return;
    const input = this.#queue.take(textOf(message));
    if (!input || (await this.#report(input))) return;
    return { message: { ...message, content: "[intent-review] This message of the user's was not meant for you." } };
  }

  /** @type {(event: Pi.ContextEvent) => Promise<Pi.ContextEventResult>} */
  async request(event) {
    const messages = this.#notes.among(event.messages);
    // Another extension may have taken our text out of the conversation. The component sees what is left.
    const kind = /** @type {const} */ ({ tag: "model-request", val: messages.map(textOf) });
    const { context } = await this.#reviewer.tell(this.#speaker, kind, ROOM);
    return { messages: context ? [...messages, hidden(context, Date.now())] : messages };
  }

  /** @type {(event: Pi.ToolCallEvent) => Promise<Pi.ToolCallEventResult | undefined>} */
  async beforeCall(event) {
    const skill = this.#pi.getCommands().find(({ name }) => name === `skill:${OURS}`);
    const call = toCall(event, this.#context.cwd, skill?.sourceInfo.path);
    const { decision } = await this.#tell({ tag: "before-call", val: call });
    if (decision.tag === "deny") return { block: true, reason: decision.val };
    if (decision.tag === "substitute") {
      Object.assign(event.input, { command: decision.val });
      return;
    }
    this.#running.set(event.toolCallId, call);
    if (decision.tag !== "ask") return;
    const { ui, signal } = this.#context;
    if (await ui.confirm(OURS, decision.val, { signal })) return;
    // The question is in the user's language, so the model is not given it.
    return { block: true, reason: "[intent-review] The user was asked about this call, and refused it." };
  }

  /** @type {(event: Pi.ToolResultEvent) => Promise<Pi.ToolResultEventResult | undefined>} */
  async afterCall({ toolCallId, content, details, structuredContent, isError }) {
    const result = { content, details, structuredContent };
    return (await this.callEnded(toolCallId, !isError, result)) ? result : undefined;
  }

  /**
   * A call that the user or another extension stopped ends without a result.
   * @type {(id: string, succeeded: boolean, result?: unknown) => Promise<boolean>} Whether the call was running.
   */
  async callEnded(id, succeeded, result) {
    const call = this.#running.get(id);
    this.#running.delete(id);
    if (call) await this.#tell({ tag: "after-call", val: { call, succeeded } }, result);
    return Boolean(call);
  }

  /** @type {(event: Pi.AgentBeforeSettleEvent) => Promise<Pi.AgentBeforeSettleEventResult | undefined>} */
  async stop(event) {
    if (event.outcome !== "completed" || event.continue || this.#context.hasPendingMessages()) return;
    const { decision } = await this.#tell({ tag: "stop", val: this.#keptGoing });
    if (decision.tag !== "keep-going") return;
    this.#keptGoing = true;
    const reason = /** @type {const} */ ({ type: "custom_message", customType: OURS, display: false });
    return { entries: [...event.entries, { ...reason, content: decision.val }], continue: true };
  }

  settled() {
    this.#keptGoing = false;
  }
}
