/** What the pane shows, and the commands that its keys stand for. The program decides everything else. */

/** The parts of `intent-review status --json` that are used. */
export type Status = {
  tasks: Task[];
  pinned: Constraint[];
  sessions: { id: string; constraints: Constraint[]; approvals: Approval[] }[];
  problems: { cause: string; hint: string }[];
  /** What `intent-review statusline` prints. */
  statusline: string;
  /** The translation of each text that `say` is given. An older program sends none. */
  words?: Record<string, string>;
};
type Task = {
  number: number;
  session: string;
  title: string;
  why: string;
  done_when: string | null;
  options: string[];
  assigned: string;
  response: string | null;
};
type Constraint = { id: string; text: string };
type Approval = { id: string; call: string; constraint: string; granted: boolean; waiting: boolean };

/** Something that waits for the user. Its key is never another's, however the list changes. */
export type Item = { key: string; title: string; details: string[]; actions: Action[] };
export type Action = {
  hotkey: string;
  label: string;
  /** The program's arguments, before any text. */
  command: string[];
  takesText?: true;
};
export type Draft = { item: Item; action: Action; text: string };

export const state = {
  session: "",
  status: { tasks: [], pinned: [], sessions: [], problems: [], statusline: "" } as Status,
  /** Why `status` is out of date. */
  trouble: "",
  selected: undefined as string | undefined,
  draft: undefined as Draft | undefined,
  /** What came of the last command. */
  notice: undefined as Outcome | undefined,
};
export type Outcome = { ok: boolean; text: string };

/** `english` in the user's language, with each `{name}` filled in. The texts are in `locales/`, in the context "pane". */
export function say(english: string, values: Record<string, string | number> = {}) {
  const text = state.status.words?.[english] ?? english;
  return text.replace(/\{(\w+)\}/g, (placeholder, name) => `${values[name] ?? placeholder}`);
}

export const withHint = (cause: string, hint: string) => `${cause}\n${say("hint: {hint}", { hint })}`;

/** Drafts that were left unsent. */
const setAside = new Map<string, Draft>();

const openTasks = () => state.status.tasks.filter((task) => task.response === null);
export const ownTasks = () => state.status.tasks.filter((task) => task.session === state.session);
export const ownSession = () => state.status.sessions.find((session) => session.id === state.session);
export const isOpen = (key: string | undefined) => items().some((item) => item.key === key);

export function items(): Item[] {
  const calls = ownSession()?.approvals.filter((approval) => !approval.granted) ?? [];
  return [...openTasks().map(taskItem), ...calls.map(callItem)];
}

function taskItem(task: Task): Item {
  const command = (verb: string, ...more: string[]) => ["task", verb, `${task.number}`, ...more];
  const choices = task.options.map((label, index) => {
    const hotkey = `${index + 1}`;
    return { hotkey, label, command: command("choose", hotkey) };
  });
  return {
    key: `task ${task.number} ${task.assigned}`,
    title: `#${task.number} ${task.title}`,
    details: [
      task.why,
      ...(task.done_when ? [say("Done when: {condition}", { condition: task.done_when })] : []),
      ...(task.session === state.session ? [] : [say("From another session")]),
    ],
    actions: [
      ...(choices.length ? choices : [{ hotkey: "d", label: say("Done"), command: command("done") }]),
      { hotkey: "r", label: say("Answer"), command: command("answer"), takesText: true },
      { hotkey: "x", label: say("Decline with a reason"), command: command("decline"), takesText: true },
    ],
  };
}

function callItem({ id, call, constraint, waiting }: Approval): Item {
  return {
    key: `call ${state.session} ${id}`,
    title: `${id} ${call}`,
    details: [
      waiting
        ? say("Waiting for you. Against: {constraint}", { constraint })
        : say("Denied. Against: {constraint}", { constraint }),
    ],
    actions: [
      { hotkey: "a", label: say("Approve once"), command: ["approve", id, "--session", state.session] },
      { hotkey: "x", label: say("Dismiss"), command: ["dismiss", id, "--session", state.session] },
    ],
  };
}

/** When the selection is closed from elsewhere, nothing takes its place: the next key was meant for it. */
export function takeStatus(session: string, status: Status) {
  const wasEmpty = items().length === 0;
  Object.assign(state, { session, status });
  if (!isOpen(state.selected)) state.selected = wasEmpty ? items()[0]?.key : undefined;
}

export function begin(item: Item, action: Action) {
  const key = `${item.key} ${action.hotkey}`;
  const draft = setAside.get(key) ?? { item, action, text: "" };
  setAside.set(key, draft);
  Object.assign(state, { draft, notice: undefined });
}

export function settle(draft: Draft, outcome: Outcome) {
  state.notice = outcome;
  if (!outcome.ok) return;
  setAside.delete(`${draft.item.key} ${draft.action.hotkey}`);
  state.draft = undefined;
  state.selected = items().find((item) => item.key !== draft.item.key)?.key;
}

export const canWait = (draft: Draft) => draft.action.command[0] === "task";

/** The arguments that send a draft, if it can be sent. */
export function commandFor(draft: Draft, later: boolean): string[] | undefined {
  const { item, action, text } = draft;
  if (!isOpen(item.key) || (later && !canWait(draft)) || (action.takesText && !text.trim())) return undefined;
  return [...action.command, ...(later ? ["--later"] : []), ...(action.takesText ? ["--", text] : [])];
}
