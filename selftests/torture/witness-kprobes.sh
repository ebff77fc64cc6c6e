# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A count that owes nothing to lockstat: kprobes on the slow paths. Debian's 5.10 has no histogram
# triggers, and a round can have millions of events, too many to print. So each event goes
# into a trace buffer of its own, whose statistics count it even once it is overwritten.

# The threads of locktorture take no other lock that lies in a module.
IN_A_MODULE='lock_addr >= 0xffffffffc0000000'

# probe EVENT FILTER FUNCTION...
probe() {
	local function event=$TRACING/instances/$1/events/witness/$1

	for function in "${@:3}"; do
		echo "p:witness/$1 $function lock_addr=%di:x64" >>"$TRACING/kprobe_events" || return
	done
	mkdir "$TRACING/instances/$1" && echo "$2" >"$event/filter" && echo 1 >"$event/enable"
}

# hits EVENT
hits() {
	awk '/^(entries|overrun):/ { sum += $2 } END { print sum }' \
		"$TRACING/instances/$1"/per_cpu/cpu*/stats
}

witness_start() {
	probe lock "$IN_A_MODULE && comm ~ \"lock_torture*\"" native_queued_spin_lock_slowpath \
		queued_{read,write}_lock_slowpath __mutex_lock_slowpath \
		rwsem_down_{read,write}_slowpath &&
		probe rwsem "$BY_STRESS" rwsem_down_{read,write}_slowpath
}

witness_clear() {
	: >"$TRACING/instances/lock/trace"
	: >"$TRACING/instances/rwsem/trace"
}

witness_lock() {
	hits lock
}

witness_stress() {
	hits rwsem
}
