# At the start of a conversation: runs the hook, or says once how to get it.
PATH="$PATH:$HOME/.local/bin"
told="${XDG_STATE_HOME:-$HOME/.local/state}/hardwon/plugin-said-missing"
if hardwon-hook claude --plugin 2>/dev/null; then
  rm -f "$told"
elif [ ! -e "$told" ] && mkdir -p "${told%/*}" && true >"$told"; then
  echo '{"systemMessage": "Hardwon: the plugin needs the hardwon program, and enforces no rule without it. Run `pipx install .` or `uv tool install .` in a clone of the repository that the plugin came from."}'
fi 2>/dev/null
exit 0
