/** The command that starts the program. `intent-review init` writes this file anew, with the full path. */
export const PROGRAM = [
  "sh",
  "-c",
  // biome-ignore lint/suspicious/noTemplateCurlyInString: the shell expands these
  'exec "${INTENT_REVIEW_HOME:-${XDG_DATA_HOME:-$HOME/.local/share}/intent-review}/bin/intent-review" "$@"',
  "intent-review",
];
