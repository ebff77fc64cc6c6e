# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Runs shell functions as tests, each until its first failing command. BEFORE_EACH may name a
# function that prepares each one.

# attempt FUNCTION: set STATUS, and show the end of the output if that is not 0. Testing the subshell
# itself would turn off set -e inside it.
attempt() {
	set +e
	(
		set -e
		"${BEFORE_EACH:-true}"
		"$1"
	) >"$SCRATCH/log" 2>&1
	STATUS=$?
	set -e
	((STATUS == 0)) || tail -n 40 "$SCRATCH/log" | sed 's/^/# /'
}

# run_tests FUNCTION...: print TAP, and exit.
run_tests() {
	local name number=0 failed=0

	echo "1..$#"
	for name; do
		attempt "$name"
		if ((STATUS)); then
			failed=1
			printf 'not '
		fi
		echo "ok $((++number)) $name"
	done
	exit "$failed"
}
