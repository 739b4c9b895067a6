/** Draws the pane. */

import type { Elements } from "claude-code";
import type { Action, Draft, Item } from "./state";
import { canWait, isOpen, items, ownSession, say, state, withHint } from "./state";

type Kit = Pick<Elements["terminal"], "Box" | "Button" | "Input" | "Text">;
type Handlers = {
  select: (item: Item) => void;
  begin: (item: Item, action: Action) => void;
  send: (later: boolean) => void;
  back: () => void;
};

/** The key of the element that takes Enter in a draft. */
export const FIRST = "draft";

/** Spells out control characters, and those that reorder text. */
function shown(text: string) {
  const active = /(?!\n)[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu;
  return text.replace(active, (character) => `\\u{${character.charCodeAt(0).toString(16)}}`);
}

export function pane(kit: Kit, on: Handlers, isFocused: boolean) {
  const { Box, Text } = kit;
  const { draft, notice, trouble, status } = state;
  const problems = [trouble, ...status.problems.map(({ cause, hint }) => withHint(cause, hint))];
  const keys = draft
    ? [say("Enter send now"), ...(canWait(draft) ? [say("Tab save for next prompt")] : []), say("Esc back")]
    : [say("Up/Down move"), say("Esc close")];
  return (
    <Box flexDirection="column" gap={1} paddingX={1}>
      {problems.filter(Boolean).map((problem) => (
        <Text color="error">{shown(problem)}</Text>
      ))}
      {notice && <Text color={notice.ok ? "success" : "error"}>{shown(notice.text)}</Text>}
      {draft ? form(kit, on, draft) : list(kit, on)}
      <Text dimColor>{isFocused ? keys.join(" · ") : say("/my-tasks brings the keys here")}</Text>
      {!draft && constraints(kit)}
    </Box>
  );
}

function list({ Box, Button, Text }: Kit, on: Handlers) {
  const open = items().map((item) => {
    const isSelected = item.key === state.selected;
    const actions = item.actions.map((action) => (
      <Button key={`${item.key} ${action.hotkey}`} plain hotkey={action.hotkey} onPress={() => on.begin(item, action)}>
        {shown(action.label)}
      </Button>
    ));
    return (
      <Box key={item.key}>
        <Box width={2} flexShrink={0}>
          <Text color="suggestion">{isSelected ? ">" : " "}</Text>
        </Box>
        <Box flexDirection="column">
          <Button key={`select ${item.key}`} plain onPress={() => on.select(item)}>
            <Text bold>{shown(item.title)}</Text>
          </Button>
          <Text dimColor={!isSelected}>{shown(item.details.join("\n"))}</Text>
          {isSelected && (
            <Box flexWrap="wrap" columnGap={2}>
              {actions}
            </Box>
          )}
        </Box>
      </Box>
    );
  });
  const sent = state.status.tasks
    .filter((task) => task.response !== null)
    .map(({ number, title }) => say("#{number} {title}: response not yet delivered", { number, title }))
    .map((line) => <Text dimColor>{shown(`  ${line}`)}</Text>);
  const empty = (
    <Text>{say("No tasks for you. When Claude needs something that only you can do, it appears here.")}</Text>
  );
  return [...(open.length ? open : [empty]), ...sent];
}

function constraints({ Box, Text }: Kit) {
  const all = [...state.status.pinned, ...(ownSession()?.constraints ?? [])];
  return (
    <Box flexDirection="column">
      <Text bold>{say("Constraints")}</Text>
      <Text>{shown(all.map(({ id, text }) => `  ${id} ${text}`).join("\n") || `  ${say("None so far.")}`)}</Text>
    </Box>
  );
}

function form({ Box, Button, Input, Text }: Kit, on: Handlers, draft: Draft) {
  const { item, action } = draft;
  const type = (text: string) => {
    draft.text = text;
  };
  const submit = (text: string) => {
    type(text);
    on.send(false);
  };
  return (
    <Box flexDirection="column">
      <Text bold>{shown(item.title)}</Text>
      <Text color="suggestion">{shown(`> ${action.label}`)}</Text>
      {action.takesText && (
        <Input
          key={FIRST}
          rows={2}
          value={draft.text}
          placeholder={say("Type here")}
          onInput={type}
          onSubmit={submit}
        />
      )}
      {!isOpen(item.key) && <Text color="error">{say("This was closed meanwhile, so nothing will be sent.")}</Text>}
      <Box flexWrap="wrap" columnGap={1}>
        <Button key={action.takesText ? "send" : FIRST} label={say("Send now")} onPress={() => on.send(false)} />
        {canWait(draft) && <Button label={say("Save for next prompt")} onPress={() => on.send(true)} />}
        <Button label={say("Back")} onPress={on.back} />
      </Box>
    </Box>
  );
}
