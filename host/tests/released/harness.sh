#!/bin/sh
# Stands in for a harness's plugin commands. It logs each call, and repeats what the real harness
# printed for the same arguments when the fixture was recorded.
echo "$*" >>"$HOME/calls"
if [ -f "$HOME/lists/$*" ]; then
    # Gemini CLI prints its list on stderr, and the others on stdout.
    /bin/cat "$HOME/lists/$*"
    /bin/cat "$HOME/lists/$*" >&2
fi
