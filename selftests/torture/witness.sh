# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A count that owes nothing to lockstat: the kernel's histogram triggers, on the contention
# tracepoints, or else on kprobes at the slow paths.

TRACING=/sys/kernel/tracing
BY_STRESS='comm ~ "stress-ng*"'
# Static locks only, since those on the heap would fill the histogram.
LOCK_TRIGGER='hist:keys=lock_addr.hex:size=8192'
STATIC='lock_addr > 0xffffffff80000000'

# probe EVENT FUNCTION...
probe() {
	local function

	for function in "${@:2}"; do
		echo "p:witness/$1 $function lock_addr=%di:u64" >>$TRACING/kprobe_events || return
	done
}

witness_start() {
	if [[ -d $TRACING/events/lock/contention_end ]]; then
		# A mutex's wait can begin several times, but it ends once.
		lock_event=$TRACING/events/lock/contention_end
		rwsem_event=$TRACING/events/lock/contention_begin
		rwsem_filter="$BY_STRESS && (flags == 2 || flags == 4)"
	else
		probe lock native_queued_spin_lock_slowpath queued_{read,write}_lock_slowpath \
			__mutex_lock_slowpath rwsem_down_{read,write}_slowpath &&
			probe rwsem rwsem_down_{read,write}_slowpath || return
		lock_event=$TRACING/events/witness/lock
		rwsem_event=$TRACING/events/witness/rwsem
		rwsem_filter=$BY_STRESS
	fi
	echo "$LOCK_TRIGGER if $STATIC" >>"$lock_event/trigger" &&
		echo "hist:keys=common_type if $rwsem_filter" >>"$rwsem_event/trigger"
}

witness_clear() {
	echo "$LOCK_TRIGGER:clear if $STATIC" >>"$lock_event/trigger"
	echo "hist:keys=common_type:clear if $rwsem_filter" >>"$rwsem_event/trigger"
}

# witness_lock ADDRESS
witness_lock() {
	awk -v address="$1" '$3 == address { hits = $NF } END { print hits + 0 }' "$lock_event/hist"
}

witness_stress() {
	awk '$1 == "Hits:" { print $2 }' "$rwsem_event/hist"
}
