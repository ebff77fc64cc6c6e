# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A count that owes nothing to lockstat: the kernel's histogram triggers on its tracepoints.

# A mutex's wait can begin several times, but it ends once.
ENDS=$TRACING/events/lock/contention_end
BEGINS=$TRACING/events/lock/contention_begin
# Modules lie within 2 GiB of the kernel.
KERNEL_TEXT=0x$(awk '$3 == "_stext" { print $1; exit }' /proc/kallsyms)
STATIC_LOCK=$(printf 'lock_addr > %#x' $((KERNEL_TEXT - (1 << 31))))
[[ $HOSTTYPE == x86_64 ]] || STATIC_LOCK+=$(printf ' && lock_addr < %#x' $((KERNEL_TEXT + (1 << 31))))

# triggers [:COMMAND]
triggers() {
	echo "hist:keys=lock_addr.hex:size=8192$1 if $STATIC_LOCK" >>"$ENDS/trigger" &&
		echo "hist:keys=common_type$1 if $BY_STRESS && (flags == 2 || flags == 4)" \
			>>"$BEGINS/trigger"
}

witness_start() {
	triggers ''
}

witness_clear() {
	triggers :clear
}

# witness_lock ADDRESS
witness_lock() {
	awk -v address="$1" '$3 == address { hits = $NF } END { print hits + 0 }' "$ENDS/hist"
}

witness_stress() {
	awk '$1 == "Hits:" { print $2 }' "$BEGINS/hist"
}
