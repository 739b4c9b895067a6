/**
 * `/my-tasks`, and the count under the prompt.
 *
 * A response is handed to the program, and the command hooks deliver it to a working agent. An idle agent
 * is woken from here, because only a mod can send the response as the user's own message. The hooks
 * recognise that message, so the response is not delivered twice.
 */

import type { EngineInterface, Register } from "claude-code";
import { FIRST, pane } from "./pane";
import { PROGRAM } from "./program";
import type { Action, Item, Outcome } from "./state";
import { begin, commandFor, items, ownTasks, say, settle, state, takeStatus, withHint } from "./state";
import { restored, shortened } from "./stop";

const PANE = "my-tasks";
const TICK_MS = 500;
/** With the pane closed, only the count needs to be fresh. */
const TICKS_WHEN_CLOSED = 6;
/** An idle agent should not wait long for a response that is given in another terminal. */
const TICKS_WHEN_AWAITED = 2;
/** `hook --wake` exits with this code when a response is ready. */
const WAKE = 2;
/** What the keys type on the standard Korean (two-set) keyboard. */
const KOREAN: Record<string, string> = { ㅇ: "d", ㄱ: "r", ㅌ: "x", ㅁ: "a", ㅓ: "j", ㅏ: "k" };
const STEPS: Record<string, number> = { down: 1, j: 1, up: -1, k: -1 };

const COMMAND = /^[\s`]*intent-review\s/;

let isShown = false;
let isSending = false;
let lastSeen = "";
/** The description that `/my-tasks` is listed with. */
let offered = "";
/** Whether the hooks know that waking the agent is left to this mod. */
let wakesAgent = false;
/** This is undefined before the first turn. */
let activity: string | undefined;
/** The tasks whose responses were sent as prompts. */
const relayed = new Set<string>();

async function run($: EngineInterface, command: string[]): Promise<Outcome> {
  try {
    const env = { CLAUDE_CODE_SESSION_ID: await $.session.id(), INTENT_REVIEW_FOR_PANE: "1" };
    const where = { cwd: await $.session.root(), env };
    const { exitCode, stdout, stderr } = await $.process.run([...PROGRAM, ...command], where);
    return { ok: exitCode === 0, text: (exitCode === 0 ? stdout : stderr).trim() };
  } catch (error) {
    const cause = say("cannot run intent-review: {error}", { error: `${error}` });
    return { ok: false, text: withHint(cause, say("intent-review doctor looks for the cause")) };
  }
}

/** Starts a turn with a response that is ready. `consent` describes the key press that gave it. */
async function wake($: EngineInterface, consent?: string) {
  const responded = ownTasks().filter((task) => task.response !== null);
  if (!wakesAgent || !responded.length || (activity ?? (consent && "idle")) !== "idle") return;
  // Only the program knows which responses were saved for later, and whether the session is paused.
  const cwd = await $.session.root();
  const stdin = JSON.stringify({ hook_event_name: "Stop", session_id: state.session, cwd });
  const command = [...PROGRAM, "hook", "--host", "claude", "--wake", "--once"];
  const { exitCode, stderr } = await $.process.run(command, { cwd, stdin });
  const task = responded.find(({ number }) => exitCode === WAKE && stderr.includes(`(#${number})`));
  const key = `${task?.number} ${task?.assigned}`;
  if (!task || relayed.has(key)) return;
  relayed.add(key);
  // The model wrote the task's title, so that must not be part of the user's message.
  void $.prompt.submit({ text: `Answer to #${task.number}: ${task.response}`, asUser: true, consent });
}

/** Claude Code puts the plugin's name before this. */
function footer(statusline: string) {
  const text = statusline.replace(say("intent-review is paused"), say("paused"));
  return /\d/.test(text) ? `${text}: /my-tasks` : text || undefined;
}

/** Whether a status line holds nothing but what `intent-review statusline` prints, now or earlier. */
function isOurs(statusline: string) {
  const shape = (text: string) => text.replace(/\d+/g, "0");
  const parts = [
    say("intent-review is paused"),
    say("1 task for you"),
    say("{count} tasks for you", { count: 0 }),
    say("{count} to approve", { count: 0 }),
  ].map(shape);
  return statusline.split(", ").every((part) => parts.includes(shape(part)));
}

/** Lists `/my-tasks` among the commands, and again once its description is known in the user's language. */
async function offerCommand($: EngineInterface) {
  const description = say("Respond to what Claude needs from you");
  if (description === offered) return;
  offered = description;
  await $.command.register({ name: "my-tasks", description, immediate: true });
}

async function refresh($: EngineInterface, consent?: string) {
  const session = await $.session.id();
  const { ok, text } = await run($, ["status", "--json"]);
  if (session + text === lastSeen) return;
  lastSeen = session + text;
  state.trouble = ok ? "" : text;
  if (ok) takeStatus(session, JSON.parse(text));
  $.ui.status(ok ? footer(state.status.statusline) : undefined);
  $.ui.invalidate("ui.render");
  await offerCommand($);
  await wake($, consent);
}

/**
 * The hook answers a message such as `intent-review status` by blocking it. Claude Code then puts that
 * message back in the prompt box, where the user's next one would be added to it.
 */
async function settleCommand($: EngineInterface, command: string) {
  for (let tries = 0; tries < 20; tries++) {
    await $.clock.sleep(25);
    const { text } = await $.prompt.read();
    if (!text.startsWith(command)) continue;
    await $.prompt.fill({ text: text.slice(command.length) });
    break;
  }
  await refresh($);
}

function select($: EngineInterface, item: Item) {
  Object.assign(state, { selected: item.key, notice: undefined });
  $.ui.invalidate("ui.render");
  void $.ui.scroll({ in: PANE, to: { key: item.key } });
}

function compose($: EngineInterface, item: Item, action: Action) {
  begin(item, action);
  $.ui.invalidate("ui.render");
  void $.ui.focus({ requestId: PANE, key: FIRST });
}

function back($: EngineInterface) {
  Object.assign(state, { draft: undefined, notice: undefined });
  $.ui.invalidate("ui.render");
}

async function send($: EngineInterface, later: boolean) {
  const { draft } = state;
  const command = draft && commandFor(draft, later);
  if (!command || isSending) return;
  isSending = true;
  settle(draft, await run($, command));
  await refresh($, later ? undefined : "Pressed Send now in /my-tasks").finally(() => {
    isSending = false;
  });
  $.ui.invalidate("ui.render");
  void $.ui.scroll({ in: PANE, to: "start" });
}

/** Acts on the keys that the pane's buttons and field do not, and says whether it did. */
function press($: EngineInterface, key: string): boolean {
  if (state.draft) {
    if (key === "tab") void send($, true);
    if (key === "escape") back($);
    return key === "tab" || key === "escape";
  }
  const all = items();
  const place = all.findIndex((item) => item.key === state.selected);
  const item = all[place];
  const action = item?.actions.find((action) => action.hotkey === KOREAN[key]);
  const step = STEPS[KOREAN[key] ?? key];
  const next = step ? all[item ? place + step : 0] : undefined;
  if (item && action) compose($, item, action);
  if (next) select($, next);
  return Boolean(action ?? next);
}

export const register: Register = (on) => {
  on("session.start", async ($, e, next) => {
    if (!e.isInteractive) return next(e);
    offered = "";
    await offerCommand($);
    wakesAgent = !(await $.env.set("INTENT_REVIEW_MOD", "1")).deny;
    let ticks = 0;
    let isPolling = false;
    $.clock.every(TICK_MS, () => {
      const every = activity === "idle" && ownTasks().length ? TICKS_WHEN_AWAITED : TICKS_WHEN_CLOSED;
      if (isPolling || isSending || (!isShown && ticks++ % every > 0)) return;
      isPolling = true;
      void refresh($).finally(() => {
        isPolling = false;
      });
    });
    return next(e);
  });

  on("session.state", (_, e, next) => {
    activity = e.status;
    // A response may have come too late for the turn that has just ended.
    if (activity === "idle") lastSeen = "";
    return next(e);
  });

  on("prompt.submit", async ($, e, next) => {
    const result = await next(e);
    if (result.drop !== undefined && COMMAND.test(e.text)) void settleCommand($, e.text);
    return result;
  });

  on("classic.Stop", async (_, e, next) => {
    const result = await next(e);
    if (!result.additionalContext) return result;
    return { ...result, additionalContext: result.additionalContext.map(shortened) };
  });

  on("session.append", { door: "hook-context" }, (_, e, next) => {
    const content = e.message.content.map((block) =>
      typeof block.text === "string" ? { ...block, text: restored(block.text) } : block,
    );
    return next({ ...e, message: { ...e.message, content } });
  });

  on("command.run", { command: "my-tasks" }, async ($) => {
    await refresh($);
    state.selected ??= items()[0]?.key;
    state.notice = undefined;
    const opened = await $.ui.open({ id: PANE, title: say("My tasks"), focus: true, closeOnEscape: true, rows: 20 });
    isShown = opened.isPlaced;
    if (isShown && state.draft) void $.ui.focus({ requestId: PANE, key: FIRST });
    return isShown ? {} : { text: say("No pane can be shown here. Run `intent-review tasks` in a terminal.") };
  });

  on("ui.close", { id: PANE }, (_, e, next) => {
    isShown = false;
    return next(e);
  });

  on("ui.key", { component: "Pane", requestId: PANE }, ($, e, next) =>
    !e.ctrl && !e.meta && !e.shift && press($, e.key) ? {} : next(e),
  );

  on("ui.render", { component: "Pane", requestId: PANE }, ($, e) => {
    const { Box, Button, Input, Text } = $.ui.resolve(e);
    const handlers = {
      select: (item: Item) => select($, item),
      begin: (item: Item, action: Action) => compose($, item, action),
      send: (later: boolean) => void send($, later),
      back: () => back($),
    };
    return pane({ Box, Button, Input, Text }, handlers, e.props.isFocused);
  });

  // `intent-review statusline` would say the same a second time, and is not run again while the session is idle.
  on("ui.render", { component: "StatusLine" }, (_, e, next) =>
    next(!state.trouble && isOurs(e.props.text ?? "") ? { ...e, props: { ...e.props, text: null } } : e),
  );
};
