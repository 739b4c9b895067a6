// The OpenCode plugin. It reports events to the component and carries out its verdicts.

/** @import { Hooks, PluginInput, PluginModule } from "@opencode-ai/plugin" */
/** @import { Event, TextPart } from "@opencode-ai/sdk" */
/** @import { EventKind, Origin, Verdict } from "../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Fact, Need } from "../generated/interfaces/intent-review-core-types.js" */
/** @import { Session } from "./sessions.js" */
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { Review } from "./component.js";
import { dataHome, find, markSeen } from "./facts.js";
import { activityOf, answer, chatAnswer, keepSafe, report } from "./program.js";
import { Project } from "./project.js";
import { Sessions } from "./sessions.js";
import { feedback, markCommand, REPLACED, toAnswer, toCall, typedText, undoSubstitution, visibleText } from "./wire.js";

/** OpenCode cuts nothing that a plugin adds. */
const ROOM = 2 ** 32 - 1;
const WAY_OUT = "Run `intent-review init --host opencode` again, or go without plugins: `opencode --pure`.";

const harness = {
  name: "opencode",
  attended: !process.argv.includes("run"),
  // OpenCode declares a `permission.ask` hook, but never calls it.
  canAsk: false,
  reportsBatches: false,
  scratchFolders: [tmpdir(), "/tmp", join(dataHome(), "opencode/plans")],
  home: homedir(),
};

/** @type {(text: string, origin: Origin) => EventKind} */
const message = (text, origin) => ({ tag: "message", val: { text, origin } });

/** @type {(...texts: (string | undefined)[]) => string} */
const joined = (...texts) => texts.filter(Boolean).join("\n\n");

/** @type {(beside: { id: string, sessionID: string }, messageID: string, text: string) => TextPart} */
function hiddenPart({ id, sessionID }, messageID, text) {
  // Parts are stored in the order of their ids.
  return { id: `${id}z`, sessionID, messageID, type: "text", text, synthetic: true };
}

/** @type {(input: PluginInput) => Hooks} */
function hooks({ client, directory, worktree }) {
  // In a git repository, OpenCode keeps its plans in the worktree.
  const scratchFolders = [...harness.scratchFolders, join(worktree, ".opencode/plans")];
  const project = new Project(directory);
  const review = new Review(new URL("../intent-review.wasm", import.meta.url), project.root);
  const sessions = new Sessions(client);
  /**
   * Calls that were let through and have not ended (a fork announces old ones again), with any command that was replaced.
   * @type {Map<string, string | undefined>}
   */
  const running = new Map();

  /** OpenCode does not wait for its events to be handled, so the next message could overtake a Stop. */
  let stopping = Promise.resolve();

  /** @param {string} text */
  function show(text) {
    if (!harness.attended) return console.error(text);
    client.tui.showToast({ body: { message: text, variant: "info", duration: 10_000 } }).catch(console.error);
  }

  /** @type {(sessionID: string) => Promise<Fact>} */
  async function reply(sessionID) {
    const text = await sessions.lastReply(sessionID).catch(() => undefined);
    return text === undefined ? { tag: "unavailable" } : { tag: "text", val: JSON.stringify(text.toWellFormed()) };
  }

  /**
   * @param {string} sessionID
   * @param {EventKind} kind
   * @param {unknown} [result] what the call returned, which the component may have us change
   * @returns {Promise<Verdict>}
   */
  async function tell(sessionID, kind, room = 0, result = undefined) {
    try {
      const { id, agent, prompted, forkedFrom } = await sessions.get(sessionID);
      const planning = prompted?.agent === "plan";
      const event = { session: id, agent, harness: { ...harness, scratchFolders }, room, planning, kind };
      const root = project.rootFor(id, forkedFrom, show);
      /** @param {Need} need */
      const meet = (need) => {
        if (need.tag !== "other") return find(need, root, forkedFrom);
        return need.val[0] === "reply" ? reply(sessionID) : answer(need.val, root, result);
      };
      const verdict = await review.decide(event, meet, root);
      await keepSafe(root, kind.tag === "start");
      if (verdict.decision.tag !== "deny" && verdict.decision.tag !== "substitute") {
        await report(activityOf(event), root);
      }
      markSeen(kind.tag);
      const told = verdict.notice ?? verdict.alert;
      if (told) show(told);
      return verdict;
    } catch (error) {
      const cause = `[intent-review] failed: ${error instanceof Error ? error.message : JSON.stringify(error)}. ${WAY_OUT}`;
      show(cause);
      const work = kind.tag === "before-call" && kind.val.action.tag !== "converse";
      return { decision: work ? { tag: "deny", val: cause } : { tag: "pass" } };
    }
  }

  /** @param {string} id */
  async function stop(id) {
    const session = await sessions.seen(id);
    // `opencode run` exits as soon as the session is idle.
    if (!session || session.agent || session.interrupted || !harness.attended) return;
    const { decision } = await tell(id, { tag: "stop", val: session.keptGoing ?? false });
    session.keptGoing = decision.tag === "keep-going";
    if (decision.tag !== "keep-going") return;
    const { agent, model } = session.prompted ?? {};
    const parts = [{ type: /** @type {const} */ ("text"), text: decision.val, synthetic: true }];
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts } });
  }

  /** @param {{ event: Event }} input */
  async function onEvent({ event }) {
    if (event.type === "session.idle") {
      const stopped = stop(event.properties.sessionID);
      stopping = Promise.allSettled([stopping, stopped]).then(() => {});
      await stopped;
    }
    if (event.type === "session.error") {
      const session = await sessions.seen(event.properties.sessionID ?? "");
      if (session) session.interrupted = true;
    }
    if (event.type === "message.part.updated") {
      const { part } = event.properties;
      if (part.type !== "tool" || part.state.status !== "error" || !running.delete(part.callID)) return;
      const typed = feedback(part.state.error);
      // A call that failed or was refused gets no `tool.execute.after`.
      const call = toCall(part, part.state.input, directory);
      await tell(part.sessionID, { tag: "after-call", val: { call, succeeded: false } });
      if (typed) await tell(part.sessionID, message(typed, "reply"));
    }
  }

  return {
    event: onEvent,

    async "command.execute.before"(typed, { parts }) {
      markCommand(parts, typed);
    },

    async "chat.message"({ sessionID }, { message: prompt, parts }) {
      if (typedText(parts)) await stopping;
      /** @type {Partial<Session>} `tell` reports a failed look-up. */
      const session = await sessions.get(sessionID).catch(() => ({}));
      const { start } = session;
      Object.assign(session, { start: undefined, interrupted: false, prompted: prompt });
      session.subtasks = parts.flatMap((part) => (part.type === "subtask" ? [part.prompt] : []));
      let context = start && (await tell(sessionID, { tag: "start", val: start }, ROOM)).context;
      const typed = typedText(parts);
      if (typed && !session.agent) {
        const shown = await chatAnswer(typed, sessionID, project.rootFor(sessionID, session.forkedFrom, show));
        if (shown) {
          show(shown);
          throw new Error(shown);
        }
        session.keptGoing = false;
        const verdict = await tell(sessionID, message(typed, "typed"), ROOM);
        if (verdict.decision.tag === "withhold") {
          show(verdict.decision.val);
          throw new Error(verdict.decision.val);
        }
        context = joined(context, verdict.context);
      }
      const last = parts.at(-1);
      if (context && last) parts.push(hiddenPart(last, prompt.id, context));
    },

    async "tool.execute.before"(input, { args }) {
      // OpenCode makes this call for the user's command, before the model has had a chance to submit a review.
      const session = input.tool === "task" ? await sessions.seen(input.sessionID) : undefined;
      if (session?.subtasks?.length && session.subtasks.shift() === args.prompt) return;
      const { decision } = await tell(input.sessionID, { tag: "before-call", val: toCall(input, args, directory) });
      if (decision.tag === "deny") throw new Error(decision.val);
      running.set(input.callID, decision.tag === "substitute" ? args.command : undefined);
      if (decision.tag === "substitute") args.command = decision.val;
    },

    async "tool.execute.after"(input, result) {
      const replaced = running.get(input.callID);
      if (replaced) result.metadata[REPLACED] = replaced;
      running.delete(input.callID);
      // An MCP tool's result has another shape, so its context waits for the next event.
      const room = typeof result?.output === "string" ? ROOM : 0;
      /** @type {EventKind[]} */
      const events = [];
      if (input.tool === "question") {
        for (const [index, answer] of result.metadata.answers.entries()) {
          if (answer.length) events.push({ tag: "message", val: toAnswer(input.args.questions[index], answer) });
        }
      }
      const succeeded = input.tool !== "bash" || result.metadata.exit === 0;
      events.push({ tag: "after-call", val: { call: toCall(input, input.args, directory), succeeded } });
      for (const kind of events) {
        const { context } = await tell(input.sessionID, kind, room, result);
        if (context) result.output = joined(result.output, context);
      }
    },

    // Compaction, pruning and undo all take text out of the conversation. The component sees what is left.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const prompt = messages.findLast(({ info }) => info.role === "user");
      if (!prompt) return;
      const parts = messages.flatMap((each) => each.parts);
      parts.forEach(undoSubstitution);
      const texts = parts.flatMap(visibleText);
      const { context } = await tell(prompt.info.sessionID, { tag: "model-request", val: texts }, ROOM);
      if (context) prompt.parts.push(hiddenPart(prompt.info, prompt.info.id, context));
    },
  };
}

/** @type {Record<symbol, Set<string>>} */
const shared = /** @type {any} */ (globalThis);
const SERVED = Symbol.for("intent-review.directories");

/** @type {PluginModule} */
export default {
  id: "intent-review",
  // With a copy in the user's folder and one in the project, the first to load does the work.
  async server(input) {
    shared[SERVED] ??= new Set();
    if (shared[SERVED].has(input.directory)) return {};
    shared[SERVED].add(input.directory);
    return { ...hooks(input), dispose: async () => void shared[SERVED].delete(input.directory) };
  },
};
