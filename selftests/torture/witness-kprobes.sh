# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A count that owes nothing to lockstat: kprobes on the slow paths. Debian's 5.10 has no histogram
# triggers, so each kind of event goes into a trace buffer of its own.

BUFFERS=$TRACING/instances
IN_A_MODULE='lock_addr >= 0xffffffffc0000000'

# probe EVENT FILTER FUNCTION...
probe() {
	local function event=$BUFFERS/$1/events/witness/$1

	for function in "${@:3}"; do
		echo "p:witness/$1 $function lock_addr=%di:x64" >>"$TRACING/kprobe_events" || return
	done
	mkdir "$BUFFERS/$1" && echo "$2" >"$event/filter" && echo 1 >"$event/enable"
}

witness_start() {
	probe lock "$IN_A_MODULE && comm ~ \"lock_torture*\"" native_queued_spin_lock_slowpath \
		queued_{read,write}_lock_slowpath __mutex_lock_slowpath \
		rwsem_down_{read,write}_slowpath &&
		probe rwsem "$BY_STRESS" rwsem_down_{read,write}_slowpath &&
		echo 32768 >"$BUFFERS/lock/buffer_size_kb"
}

witness_clear() {
	: >"$BUFFERS/lock/trace"
	: >"$BUFFERS/rwsem/trace"
}

# witness_lock ADDRESS
witness_lock() {
	grep -c "=0x$1" "$BUFFERS/lock/trace"
}

# These are too many to print, and the statistics count even those that were overwritten.
witness_stress() {
	awk '/^(entries|overrun):/ { sum += $2 } END { print sum }' "$BUFFERS"/rwsem/per_cpu/cpu*/stats
}
