/**
 * `/my-tasks`, and the count under the prompt.
 *
 * A response is only handed to the program. The command hooks wake the session and deliver it. Sent
 * as a prompt as well, it would reach the agent twice.
 */

import type { EngineInterface, Register } from "claude-code";
import { FIRST, pane } from "./pane";
import { PROGRAM } from "./program";
import type { Action, Item, Outcome } from "./state";
import { begin, commandFor, items, openTasks, settle, state, takeStatus } from "./state";

const PANE = "my-tasks";
const TICK_MS = 500;
/** With the pane closed, only the count needs to be fresh. */
const TICKS_WHEN_CLOSED = 6;
/** What the keys type on the standard Korean (two-set) keyboard. */
const KOREAN: Record<string, string> = { ㅇ: "d", ㄱ: "r", ㅌ: "x", ㅁ: "a", ㅓ: "j", ㅏ: "k" };
const STEPS: Record<string, number> = { down: 1, j: 1, up: -1, k: -1 };

let isShown = false;
let isSending = false;
let lastSeen = "";

async function run($: EngineInterface, command: string[]): Promise<Outcome> {
  try {
    const where = { cwd: await $.session.root(), env: { CLAUDE_CODE_SESSION_ID: await $.session.id() } };
    const { exitCode, stdout, stderr } = await $.process.run([...PROGRAM, ...command], where);
    return { ok: exitCode === 0, text: (exitCode === 0 ? stdout : stderr).trim() };
  } catch (error) {
    return { ok: false, text: `cannot run intent-review: ${error}\nhint: intent-review doctor looks for the cause` };
  }
}

async function refresh($: EngineInterface) {
  const session = await $.session.id();
  const { ok, text } = await run($, ["status", "--json"]);
  if (session + text === lastSeen) return;
  lastSeen = session + text;
  state.trouble = ok ? "" : text;
  if (ok) takeStatus(session, JSON.parse(text));
  const count = openTasks().length;
  $.ui.status(count ? `${count} ${count === 1 ? "task" : "tasks"} for you: /my-tasks` : undefined);
  $.ui.invalidate("ui.render");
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
  isSending = false;
  await refresh($);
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
    await $.command.register({
      name: "my-tasks",
      description: "Respond to what Claude needs from you",
      immediate: true,
    });
    let ticks = 0;
    let isPolling = false;
    $.clock.every(TICK_MS, () => {
      if (isPolling || (!isShown && ticks++ % TICKS_WHEN_CLOSED > 0)) return;
      isPolling = true;
      void refresh($).finally(() => {
        isPolling = false;
      });
    });
    return next(e);
  });

  on("command.run", { command: "my-tasks" }, async ($) => {
    await refresh($);
    state.selected ??= items()[0]?.key;
    state.notice = undefined;
    const opened = await $.ui.open({ id: PANE, title: "My tasks", focus: true, closeOnEscape: true, rows: 20 });
    isShown = opened.isPlaced;
    if (isShown && state.draft) void $.ui.focus({ requestId: PANE, key: FIRST });
    return isShown ? {} : { text: "No pane can be shown here. Run `intent-review tasks` in a terminal." };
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

  // `intent-review statusline` would show the count a second time, and is not run again while the session is idle.
  on("ui.render", { component: "StatusLine" }, (_, e, next) =>
    next(/^\d+ tasks? for you$/.test(e.props.text ?? "") ? { ...e, props: { ...e.props, text: null } } : e),
  );
};
