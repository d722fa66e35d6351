#!/bin/sh
# The shell of package scripts, called as `script-shell.sh -c SCRIPT`. A failure anywhere in a pipeline fails it.
shell=${B3UBOT_SCRIPT_SHELL:-/bin/sh}
PATH=${B3UBOT_FIRST_ON_PATH:+$B3UBOT_FIRST_ON_PATH:}$PATH
case $2 in *[!\|]\|[!\|]*) ;; *) exec "$shell" "$@" ;; esac

case $shell in *zsh | *ksh) exec "$shell" -o pipefail "$@" ;; esac
if ! command -v bash >/dev/null; then
  "$shell" -c 'set -o pipefail' 2>/dev/null && exec "$shell" -o pipefail "$@"
  echo 'sh: 1: bash: not found' >&2
  exit 127
fi

# shellcheck disable=SC2016
prelude='
# A program whose reader has left, as `yes` in `yes | npm init`, has not failed.
b3ubot_run() {
  builtin command "$@" || { set -- $?; [[ $1 = 141 && -p /dev/stdout ]] || return "$1"; }
}
for word in ${1//[^[:alnum:]_.\/-]/ }; do
  type -P -- "$word" >/dev/null && eval "function $word { b3ubot_run $word \"\$@\"; }"
done

# `head` reads on, so that its writer comes to its own end and its own exit code.
head() {
  b3ubot_run head "$@" || return
  [[ ! -p /dev/stdin ]] || builtin command head -c 16777216 >/dev/null
}
sh() { if [[ $1 = -c ]]; then "$b3ubot_shell" "$@"; else b3ubot_run sh "$@"; fi; }
bash() { if [[ $1 = -c ]]; then B3UBOT_SCRIPT_SHELL=bash "$b3ubot_shell" "$@"; else b3ubot_run bash "$@"; fi; }

b3ubot_shell=$0 b3ubot_script=$1
unset word
shift $(($# > 1 ? 2 : 1))
eval "$b3ubot_script"'
shift
exec bash -o pipefail -c "$prelude" "$0" "$@"
