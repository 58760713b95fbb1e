# shellcheck shell=bash
# Bash completion for irvet. Commands and options come from the program's own help.

_irvet() {
  local program=$1 word=$2 previous=$3
  if ((COMP_CWORD == 1)); then
    local commands
    commands=$("$program" --help | sed -n '/^commands:$/,/^$/s/^  \([a-z]*\).*/\1/p')
    mapfile -t COMPREPLY < <(compgen -W "$commands --help --version" -- "$word")
  elif [[ $word == -* ]]; then
    local options
    options=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null |
      sed -n '/^options:$/,$s/^  \(-[-a-z]*\).*/\1/p')
    mapfile -t COMPREPLY < <(compgen -W "$options --help" -- "$word")
  elif [[ $previous =~ ^--(opt|llc|baseline)$ ]]; then
    mapfile -t COMPREPLY < <(compgen -c -- "$word")
  else
    COMPREPLY=()
  fi
}

complete -o default -F _irvet irvet
