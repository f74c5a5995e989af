# shellcheck shell=bash
# Bash completion for lockgap. Commands and options come from --help, so they are never stale.

_lockgap() {
	local program=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=
	if [[ $COMP_CWORD -eq 1 ]]; then
		choices="--help --version $("$program" --help |
			sed -n '/^Subcommands:/,/^$/s/^  \([a-z]\+\) .*/\1/p')"
	elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
		choices=
	elif [[ $word == -* ]]; then
		choices=$("$program" "$command" --help 2>/dev/null | grep -oE '^  -[^ ]+' | tr , ' ')
	elif [[ $previous == --kernel ]]; then
		choices="6.1 6.12 6.12-rt latest latest-rt host"
	elif [[ $previous =~ ^--(format|model|fail-on|arch|severity|evidence)$ ]]; then
		choices=$("$program" "$command" --help 2>/dev/null |
			sed -n "s/^  $previous \([^ ]*\).*/\1/p" | tr '|' ' ')
	elif [[ $previous == --profile || $previous =~ ^(run|check|fuzz|build)$ ]]; then
		choices=$("$program" profiles | cut -d ' ' -f 1)
	fi
	# With no match, bash falls back on the names of files.
	mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _lockgap lockgap
