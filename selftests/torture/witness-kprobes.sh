# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A count that owes nothing to lockstat: kprobes on the slow paths. Debian's 5.10 has no histogram
# triggers, so each event goes into the trace buffer.

# probe EVENT FILTER FUNCTION...
probe() {
	local function

	for function in "${@:3}"; do
		echo "p:witness/$1 $function lock_addr=%di:x64" >>"$TRACING/kprobe_events" || return
	done
	echo "$2" >"$TRACING/events/witness/$1/filter"
}

witness_start() {
	probe lock "$STATIC_LOCK && comm ~ \"lock_torture*\"" native_queued_spin_lock_slowpath \
		queued_{read,write}_lock_slowpath __mutex_lock_slowpath \
		rwsem_down_{read,write}_slowpath &&
		probe rwsem "$BY_STRESS" rwsem_down_{read,write}_slowpath &&
		echo 32768 >"$TRACING/buffer_size_kb" &&
		echo nocontext-info >"$TRACING/trace_options" &&
		echo 1 >"$TRACING/events/witness/enable"
}

witness_clear() {
	: >"$TRACING/trace"
}

# witness_lock ADDRESS
witness_lock() {
	grep -c "^lock: .*=0x$1" "$TRACING/trace"
}

witness_stress() {
	grep -c '^rwsem: ' "$TRACING/trace"
}
