// The OpenCode plugin. It reports events to the component and carries out its verdicts.

/** @import { Hooks, PluginInput, PluginModule } from "@opencode-ai/plugin" */
/** @import { Event, TextPart } from "@opencode-ai/sdk" */
/** @import { EventKind, Origin, Verdict } from "../../generated/interfaces/intent-review-core-hooks.js" */
/** @import { Session } from "./sessions.js" */
import { join } from "node:path";
import { dataHome } from "../facts.js";
import { isSwitchedOff, Reviewer, ROOM } from "../reviewer.js";
import { joined } from "../text.js";
import { Sessions } from "./sessions.js";
import { feedback, markCommand, REPLACED, toAnswer, toCall, typedText, undoSubstitution, visibleText } from "./wire.js";

const isAttended = !process.argv.includes("run");

/** @type {(text: string, origin: Origin) => EventKind} */
const message = (text, origin) => ({ tag: "message", val: { text, origin } });

/** @type {(beside: { id: string, sessionID: string }, messageID: string, text: string) => TextPart} */
function hiddenPart({ id, sessionID }, messageID, text) {
  // Parts are stored in the order of their ids.
  return { id: `${id}z`, sessionID, messageID, type: "text", text, synthetic: true };
}

/** @type {(input: PluginInput) => Hooks} */
function hooks({ client, directory, worktree }) {
  const reviewer = new Reviewer(directory, {
    name: "opencode",
    attended: isAttended,
    // OpenCode declares a `permission.ask` hook, but never calls it.
    canAsk: false,
    judgesSideBySide: true,
    // In a git repository, OpenCode keeps its plans in the worktree.
    notesFolders: [join(dataHome(), "opencode/plans"), join(worktree, ".opencode/plans")],
    show,
  });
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
    if (!isAttended) return console.error(text);
    client.tui.showToast({ body: { message: text, variant: "info", duration: 10_000 } }).catch(console.error);
  }

  /** @type {(sessionID: string, kind: EventKind, room?: number, result?: unknown) => Promise<Verdict>} */
  function tell(sessionID, kind, room = 0, result = undefined) {
    const speaker = sessions.get(sessionID).then(({ id, agent, prompted, forkedFrom }) => {
      const lastReply = () => sessions.lastReply(sessionID).catch(() => undefined);
      return { id, agent, forkedFrom, planning: prompted?.agent === "plan", lastReply };
    });
    return reviewer.tell(speaker, kind, room, result);
  }

  /** @param {string} id */
  async function stop(id) {
    const session = await sessions.seen(id);
    // `opencode run` exits as soon as the session is idle.
    if (!session || session.agent || session.interrupted || !isAttended) return;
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
        const verdict = await tell(sessionID, message(typed, "typed"), ROOM);
        if (verdict.decision.tag === "withhold") throw new Error(verdict.decision.val);
        session.keptGoing = false;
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
    if (isSwitchedOff()) return {};
    shared[SERVED] ??= new Set();
    if (shared[SERVED].has(input.directory)) return {};
    shared[SERVED].add(input.directory);
    return { ...hooks(input), dispose: async () => void shared[SERVED].delete(input.directory) };
  },
};
