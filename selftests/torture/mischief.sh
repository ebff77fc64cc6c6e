# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What is done to the module while it counts. Each kind of mischief repeats in its own process.

VIEWS=(-l -t '-o -v' -v --lock-cgroup '-l -M 4' '--by lock,caller,thread,cpu' '-I 0.2'
	'-C 1,3' '--min-wait 10us' '-S schedule' '-G /')

nap() {
	sleep "0.$((RANDOM % 10))"
}

read_quietly() {
	local errors

	errors=$(lockstat-read "$@" 2>&1 >/dev/null) && return
	echo "# lockstat-read $* failed: $errors"
	return 1
}

choose_view() {
	read -ra view <<<"${VIEWS[RANDOM % ${#VIEWS[@]}]}"
}

capture() {
	case $((RANDOM % 6)) in
	0) read_quietly waiters -v ;;
	1) read_quietly watch --min-wait 1us -d 0.3 ;;
	*) choose_view && read_quietly "${view[@]}" -d 0.3 ;;
	esac
}

kill_a_reader() {
	choose_view
	((RANDOM % 4)) || view=(watch --min-wait 1us)
	lockstat-read "${view[@]}" -d 1000 >/dev/null 2>&1 &
	nap
	nap
	kill -KILL $!
	wait $! 2>/dev/null
	(($? == 128 + 9))
}

control_the_standing_capture() {
	case $((RANDOM % 3)) in
	0) read_quietly reset ;;
	1) read_quietly stop && nap && read_quietly start ;;
	2) read_quietly -l ;;
	esac
}

cycle_a_cpu() {
	local switch=/sys/devices/system/cpu/cpu$((RANDOM % 3 + 1))/online

	echo 0 >"$switch" && nap && echo 1 >"$switch" && nap
}

# Each load and unload also makes the stack cache forget all that it knows.
send_nmis() {
	insmod selftests/modules/nmi_storm.ko && nap && rmmod nmi_storm
}

# repeat SEED UNTIL MISCHIEF
repeat() {
	RANDOM=$1
	while "$3"; do
		((SECONDS < $2)) || return 0
	done
	echo "# $3 failed"
	return 1
}

# make_mischief SECONDS
make_mischief() {
	local kind seed pid pids=() status=0

	for kind in capture kill_a_reader control_the_standing_capture cycle_a_cpu send_nmis; do
		seed=$RANDOM
		repeat "$seed" $((SECONDS + $1)) "$kind" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || status=1
	done
	return "$status"
}
