# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What is done to the module while it counts. Each kind of mischief repeats in its own process.

CPUS=$(nproc)
VIEWS=(-l -t '-o -v' -v --lock-cgroup '-l -M 4' '--by lock,caller,thread,cpu' '-I 0.2'
	"-C 1,$((CPUS - 1))" '--min-wait 10us' '-S schedule' '-G /' '--by object' '--by name,comm'
	'--by lock,owner-comm,owner-cgroup')
PROGRAM_OPTIONS=('' '' -U -u '-U -u')
SWARM=selftests/torture/swarm
MAYFLIES=selftests/torture/mayflies
DESERTERS=selftests/torture/deserters
# A tmpfs for their executable and their files, and the address of the mutex whose waits are known.
DESERT=/tmp/desert
DESERTED_MUTEX=0x5a5a0000
# A round cannot end before its swarm does, so a short round has small ones.
SMALLEST_SWARM=250
SWARM_PER_SECOND=50
# Of a result, or of the lines of watch, each of which has room for eight holders.
BLAME_SUMS='map(if .rows then .rows[] | [.blame_ns, .wait_total_ns]
		else select(.holders | length < 8) | [([.holders[].blame_ns] | add), .wait_ns] end) |
	[map(.[0]), map(.[1])] | map(add // 0) | "\(.[0] == .[1]): \(.)"'

nap() {
	sleep "0.$((RANDOM % 10))"
}

read_quietly() {
	local errors

	errors=$(lockstat-read "$@" 2>&1 >/dev/null) && return
	echo "# lockstat-read $* failed: $errors"
	return 1
}

# set_view WORD...: with user locks, user stacks, both or neither.
set_view() {
	read -ra view <<<"$* ${PROGRAM_OPTIONS[RANDOM % ${#PROGRAM_OPTIONS[@]}]}"
}

choose_view() {
	set_view "${VIEWS[RANDOM % ${#VIEWS[@]}]}"
}

# Every line must read back, whatever has vanished meanwhile.
record_briefly() {
	local errors

	read_quietly record --dir /tmp/history -I 0.1 --threshold 10ms -d 0.5 --max-size 4M &&
		errors=$(lockstat-read why -i /tmp/history --since -1min -v 2>&1) &&
		[[ $errors != *damaged* ]] && return
	echo "# the history cannot be read: ${errors-}"
	return 1
}

outlive_the_unwinder() {
	choose_view
	lockstat-read "${view[@]}" -U -u -d 1 >/dev/null 2>/tmp/orphan.log &
	until pkill -KILL -P $! || ! kill -0 $! 2>/dev/null; do
		nap
	done
	wait $! && return
	echo "# lockstat-read ${view[*]} -U -u failed without its unwinder:"
	sed 's/^/# /' /tmp/orphan.log
	return 1
}

capture() {
	case $((RANDOM % 9)) in
	0) set_view waiters -v && read_quietly "${view[@]}" ;;
	1) set_view watch --min-wait 1us && read_quietly "${view[@]}" -d 0.3 ;;
	2 | 3) record_briefly ;;
	4) outlive_the_unwinder ;;
	*) choose_view && read_quietly "${view[@]}" -d 0.3 ;;
	esac
}

# The hook on wake-ups comes and goes with each of these.
blame_adds_up() {
	local sums

	case $((RANDOM % 4)) in
	0) set_view -o -v ;;
	1) set_view -o -M 4 ;;
	2) set_view --by lock,owner,thread ;;
	3) set_view watch --min-wait 1us ;;
	esac
	if ! lockstat-read "${view[@]}" --json -d 0.3 >/tmp/blame.json 2>/tmp/blame.log; then
		sed 's/^/# /' /tmp/blame.log
		return 1
	fi
	sums=$(jq -rs "$BLAME_SUMS" /tmp/blame.json) && [[ $sums == true* ]] && return
	echo "# lockstat-read ${view[*]}: the blame and the time waited are $sums"
	return 1
}

# What the screen is about may be gone by the time that it is written.
ask_why() {
	local screen

	set_view why
	screen=$(lockstat-read "${view[@]}" -d 0.5 2>&1) && [[ $screen == *'Not seen: '* ]] &&
		(($(sed '$d' <<<"$screen" | wc -L) <= 80 && $(wc -l <<<"$screen") < 24)) && return
	echo "# lockstat-read ${view[*]} failed, or overflowed its screen:"
	echo "# ${screen//$'\n'/$'\n# '}"
	return 1
}

# The captures of the other kinds of mischief have the objects.
let_objects_vanish() {
	"$MAYFLIES" "$RANDOM"
}

# They have no capture of their own, for which there is no room. The round's judge counts them.
desert_user_locks() {
	cp "$DESERTERS" "$DESERT" &&
		env -C "$DESERT" ./deserters "$RANDOM" "$DESERTED_MUTEX" >>/tmp/deserters && nap
}

kill_a_reader() {
	choose_view
	case $((RANDOM % 4)) in
	0) set_view watch --min-wait 1us ;;
	1) set_view why ;;
	esac
	lockstat-read "${view[@]}" -d 1000 >/dev/null 2>&1 &
	nap
	((RANDOM % 2)) || pkill -KILL -P $!
	nap
	kill -KILL $!
	wait $! 2>/dev/null
	(($? == 128 + 9))
}

# Either may need two captures, and the module has no room for both at once.
ask_why_and_kill_a_reader() {
	ask_why && kill_a_reader
}

control_the_standing_capture() {
	case $((RANDOM % 3)) in
	0) read_quietly reset ;;
	1) read_quietly stop && nap && read_quietly start ;;
	2) read_quietly -l ;;
	esac
}

cycle_a_cpu() {
	local switch=/sys/devices/system/cpu/cpu$((RANDOM % (CPUS - 1) + 1))/online

	echo 0 >"$switch" && nap && echo 1 >"$switch" && nap
}

# Each load and unload also makes the stack cache forget all that it knows.
# Only on x86 can a module send NMIs, so elsewhere any other will do.
send_nmis() {
	local module=nmi_storm

	[[ $HOSTTYPE == x86_64 ]] || module=decoy
	insmod selftests/modules/$module.ko && nap && rmmod $module
}

# swarm_is_counted locks|threads N
swarm_is_counted() {
	local made counted

	made=$(lockstat-read -Y semaphore -x , --output /tmp/swarm.csv -- "$SWARM" "$@" \
		2>/tmp/swarm.log) &&
		counted=$(awk '/^[0-9]/ { sum += $1 } END { print sum + 0 }' /tmp/swarm.csv) &&
		((counted == made)) && return
	echo "# ${counted-none} of ${made:-the} waits among $2 $1 were counted"
	sed 's/^/# /' /tmp/swarm.log
	return 1
}

# The module goes, and its locks are freed, while the tables still have their rows.
visit_with_a_swarm() {
	local size=$((SMALLEST_SWARM + RANDOM % (SWARM_PER_SECOND * duration)))

	insmod selftests/modules/known_waits.ko || return
	if ((RANDOM % 2)); then
		swarm_is_counted locks $((4 * size))
	else
		swarm_is_counted threads "$size"
	fi && rmmod known_waits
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
	local duration=$1 kind seed pid pids=() status=0

	for kind in capture blame_adds_up ask_why_and_kill_a_reader control_the_standing_capture \
		cycle_a_cpu send_nmis visit_with_a_swarm let_objects_vanish desert_user_locks; do
		seed=$RANDOM
		repeat "$seed" $((SECONDS + duration)) "$kind" &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do
		wait "$pid" || status=1
	done
	return "$status"
}
