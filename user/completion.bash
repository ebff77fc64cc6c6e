# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034,SC2207
# Bash completion for lockstat-read. Subcommands, options and values all come from its --help.

# _lockstat_read_usage HELP WORD...: what its usage lines allow after these words.
_lockstat_read_usage() {
	local word script='/^$/,$d; s/^(usage:)? *lockstat-read //'

	for word in "${@:2}"; do
		script+="; /^[a-z]/{ /^([a-z]+\|)*$word(\|[a-z]+)*( |$)/!d; s///; }"
	done
	sed -E "$script" <<<"$1"
}

# _lockstat_read_option HELP OPTION: "ARGUMENT  description" of an option that takes an argument.
_lockstat_read_option() {
	local line pattern='^  (-.|  )[, ] (--[a-z0-9-]+) ([^ ].*)'

	while IFS= read -r line; do
		[[ $line =~ $pattern ]] || continue
		if [[ $2 == "${BASH_REMATCH[1]}" || $2 == "${BASH_REMATCH[2]}" ]]; then
			echo "${BASH_REMATCH[3]}"
			return
		fi
	done <<<"$1"
	return 1
}

# Completes the last element of a list with commas.
_lockstat_read_list() {
	COMPREPLY=($(compgen -P "${cur%"${cur##*,}"}" -W "${1//,/ }" -- "${cur##*,}"))
}

# The first list of fields in this help: that of -k, or of the columns.
_lockstat_read_fields() {
	sed -En '/--key FIELD +sort by [a-z_]+, /{ s/.*sort by //p; q; }
		/^Columns \((.*)\):$/{ s//\1/p; q; }' <<<"$1"
}

# _lockstat_read_value HELP "ARGUMENT  description"
_lockstat_read_value() {
	case $prev in
	--since | --until)
		_lockstat_read_list now,today,yesterday
		return
		;;
	esac
	case ${2%% *} in
	FILE | FILE\|DIR | DIR\|FILE | PATH) _filedir ;;
	DIR) _filedir -d ;;
	PID*) _pids ;;
	NAME,...) _pnames ;;
	KEY,... | TYPE,...) _lockstat_read_list "${2#* }" ;;
	FIELD*) _lockstat_read_list "$(_lockstat_read_fields "$1")" ;;
	*\|*) _lockstat_read_list "$(tr '|' , <<<"${2%% *}")" ;;
	esac
}

# _lockstat_read_operand USAGE INDEX: the operands start at words[INDEX].
_lockstat_read_operand() {
	local offset=$2

	if [[ $1 != *COMMAND...* ]]; then
		[[ ${1//OPTION/} == *[[:upper:]]* ]] && _filedir
		return
	fi
	# COMP_WORDS, unlike words, is also split at "=" and ":".
	while ((offset < COMP_CWORD)) && [[ ${COMP_WORDS[offset]} != "${words[$2]}" ]]; do
		((offset++))
	done
	_command_offset "$offset"
}

_lockstat_read() {
	local cur prev words cword split help main_help usage subcommands option i=1

	_init_completion -s -n : || return
	help=$("$1" --help 2>/dev/null) || return
	main_help=$help
	usage=$(_lockstat_read_usage "$help")
	subcommands=$(sed -n '/^Subcommands/,/^$/s/^  \([a-z]*\) .*/\1/p' <<<"$help")

	while ((i < cword)) && [[ $subcommands && ${words[i]} =~ ^[a-z]+$ ]]; do
		# Only the first word is passed on: a later one could be a COMMAND, and be run.
		((i > 1)) || help=$("$1" "${words[1]}" --help 2>/dev/null) || return
		usage=$(_lockstat_read_usage "$help" "${words[@]:1:i}")
		subcommands=$(grep -o '^[a-z|]\+' <<<"$usage" | tr '|' ' ')
		((i++))
	done
	if ((i == cword)) && [[ $subcommands && ${words[i]} != -* ]]; then
		COMPREPLY=($(compgen -W "$subcommands" -- "$cur"))
		return
	fi

	while ((i < cword)) && [[ ${words[i]} == -* && ${words[i]} != -- ]]; do
		_lockstat_read_option "$help" "${words[i]}" >/dev/null && ((i++))
		((i++))
	done
	if ((i < cword)) && [[ ${words[i]} == -- ]]; then
		_lockstat_read_operand "$usage" $((i + 1))
	elif ((i < cword)) && [[ $usage == *COMMAND...* ]]; then
		_lockstat_read_operand "$usage" "$i"
	elif option=$(_lockstat_read_option "$help" "$prev"); then
		_lockstat_read_value "$help"$'\n'"$main_help" "$option"
	elif [[ $cur == -* ]]; then
		COMPREPLY=($(compgen -W "$(sed -En 's/^  (-., | {4})(--[a-z0-9-]+).*/\2/p' \
			<<<"$help")" -- "$cur"))
	else
		_lockstat_read_operand "$usage" "$i"
	fi
}

complete -F _lockstat_read lockstat-read
