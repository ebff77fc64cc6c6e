# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# The part of measure that is about "lockstat-read record". In /out it leaves the reader and
# some busy lines, for month.

HISTORY=/tmp/history
CGROUP=/sys/fs/cgroup/recorder
INTERVAL=10
LINES_PER_DAY=$((86400 / INTERVAL))
BUSY_LINES=160
STEADY_LINES=40

lines() {
	cat $HISTORY/*.json
}

# expect WHAT COUNT LEAST: a workload that is too light must not make the recorder look cheap.
expect() {
	(($2 >= $3)) && return
	echo "$1: $2, and not at least $3"
	return 1
}

# Intervals end at round times. This sleeps past COUNT such ends, to the middle of the next one.
pass_intervals() {
	sleep $((INTERVAL * $1 + INTERVAL / 2 - EPOCHSECONDS % INTERVAL))
}

# start_recorder [OPTION...]: until stop_recorder nothing may wait for the host, or the clock would
# skip many intervals.
start_recorder() {
	rm -rf $HISTORY
	(
		echo $BASHPID >$CGROUP/cgroup.procs
		exec /tmp/lockstat-read record --dir $HISTORY "$@"
	) &
	recorder=$!
	until [[ $(compgen -G "$HISTORY/*.json") ]]; do
		kill -0 "$recorder"
		pass_intervals 1
	done
}

stop_recorder() {
	kill "$recorder"
	wait "$recorder"
}

# recorded COMMAND OPTION...: run it beside a recorder, and put that view of the history in result.
recorded() {
	insmod /tmp/lockstat.ko
	start_recorder
	bash -c "$1"
	stop_recorder
	rmmod lockstat
	/tmp/lockstat-read -i $HISTORY "${@:2}" -q -x , --output /tmp/result
}

run_recording() {
	recorded make_run -l -Y semaphore
	check_run "the history"
}

# A line has too few rows for every holder of a long queue, and merges the light ones.
hand_over_recording() {
	local waits

	recorded make_hand_overs -o -Y mutex
	check_count "the history"
	waits=$(<"$BENCH/waits")
	expect "known holders" $((waits - $(waits_in_rows Unknown))) $((waits * 95 / 100))
	expect "named holders" "$(waits_in_rows bench_crew/)" $((waits / 2))
}

single_waits() {
	echo "recording, single waits"
	recorded make_waits -l
	check_count "the history"
	record_costs recording
}

# open_files COUNT: those on whose locks the module's "mingle" and "sparse" wait.
open_files() {
	local fd

	for ((fd = 100; fd < 100 + $1; fd++)); do
		eval "exec $fd>/tmp/table-$fd.db"
	done
}

make_sparse_waits() {
	echo 0 >"$BENCH/waits"
	open_files 1
	cat "$BENCH/$SPARSE" >"/tmp/cost.$SPARSE"
}

# sparse_waits KIND
sparse_waits() {
	local -x SPARSE=$1

	echo "recording, $1 waits"
	bash -c make_sparse_waits
	mv "/tmp/cost.$1" "/tmp/bare.$1"
	insmod /tmp/lockstat.ko
	bash -c make_sparse_waits
	record_cost default "$1"
	if [[ $1 == sparse_long ]]; then
		/tmp/sampler bash -c make_sparse_waits >/tmp/result
		expect "long waits in the sample" "$(</tmp/result)" "$(<"$BENCH/waits")"
	fi
	rmmod lockstat

	recorded make_sparse_waits -l
	check_count "the history"
	record_cost recording "$1"
}

make_storm() {
	echo 0 >"$BENCH/waits"
	echo 100 >"$BENCH/scattered_locks"
	cat "$BENCH"/scattered{,,,} >/tmp/cost.storm
}

storm() {
	local wait_ns

	echo "recording, a storm"
	insmod /tmp/lockstat.ko
	/tmp/sampler bash -c make_storm >/tmp/result
	rmmod lockstat
	wait_ns=$(awk '{ sum += $1 } END { print int(sum / NR) }' /tmp/cost.storm)
	figure storm.samples $(($(</tmp/result) * 10 ** 9 / (wait_ns * $(<"$BENCH/waits"))))
	figure storm.waits $((10 ** 9 / wait_ns))
}

# start_load TASKS FILES HOLD_US PERIOD_MS
start_load() {
	local task

	echo "$3" >"$BENCH/mingle_hold_us"
	echo "$4" >"$BENCH/mingle_period_ms"
	(
		open_files "$2"
		for ((task = 0; task < $1; task++)); do
			(exec cat "$BENCH/mingle") &
		done
		trap 'kill $(jobs -p); wait' TERM
		wait || true
	) &
	load=$!
}

start_busy_load() {
	start_load 128 32 50000 0
}

stop_load() {
	kill "$load"
	wait "$load"
}

recorder_cpu_us() {
	awk '$1 == "usage_usec" { print $2 }' $CGROUP/cpu.stat
}

# The resident pages of its first process, and those that the others have to themselves.
recorder_kib() {
	local pid

	for pid in $(<$CGROUP/cgroup.procs); do
		if ((pid == recorder)); then
			grep ^Rss: "/proc/$pid/smaps_rollup"
		else
			grep -E '^Private_(Clean|Dirty):' "/proc/$pid/smaps_rollup"
		fi
	done | awk '{ kib += $2 } END { print kib }'
}

# What is not the kernel's own.
unclaimed_bytes() {
	awk -v free="$(free_bytes)" '$1 == "nr_anon_pages" || $1 == "nr_file_pages" { pages += $2 }
		END { printf "%.0f\n", free + pages * 4096 }' /proc/vmstat
}

# intervals NAME COUNT: the figures of that many default ones, after two in which names are loaded.
# They go to the host later.
intervals() {
	local before start_lines start_us cpu_us count kib kernel_bytes

	before=$(unclaimed_bytes)
	start_recorder
	pass_intervals 1
	start_lines=$(lines | wc -l)
	start_us=$(recorder_cpu_us)
	pass_intervals "$2"
	cpu_us=$(($(recorder_cpu_us) - start_us))
	count=$(($(lines | wc -l) - start_lines))
	expect "intervals" $count "$2"
	kib=$(recorder_kib)
	kernel_bytes=$((before - $(unclaimed_bytes)))
	lines | tail -n "$2" >/tmp/lines
	stop_recorder
	{
		echo "$1.cpu_us $((cpu_us / count))"
		echo "$1.resident_kib $kib"
		echo "$1.kernel_kib $((kernel_bytes / 1024))"
		echo "$1.day_bytes $(($(wc -c </tmp/lines) * LINES_PER_DAY / $2))"
	} >>/tmp/later
}

# least_in_lines FILTER
least_in_lines() {
	jq -s "map($1) | min" /tmp/lines
}

quiet_days() {
	echo "recording, idle"
	intervals idle 6

	echo "recording, lightly used"
	start_load 6 1 100 1000
	sleep 1
	intervals light 6
	stop_load
	expect "types in a line" \
		"$(least_in_lines '(.folded | keys) + [.rows[].type] | unique | length')" 4
}

# The size of a line depends on how many went before it, and not on how long they took.
busy_days() {
	local rest=$((LINES_PER_DAY - BUSY_LINES))

	echo "recording, busy"
	start_busy_load
	sleep 1
	intervals busy 2
	start_recorder -I 0.1
	until (($(lines | wc -l) >= BUSY_LINES)); do
		kill -0 "$recorder"
		sleep 4
	done
	stop_recorder
	stop_load
	expect "waits in a busy interval" \
		"$(least_in_lines '[.rows[].contended, .folded[][5:][]] | add')" 10000

	lines | sed -n "1,${BUSY_LINES}p" >/tmp/lines
	tail -n $STEADY_LINES /tmp/lines >/out/busy-lines
	figure busy.allowed_day_bytes \
		$(($(wc -c </tmp/lines) + $(wc -c </out/busy-lines) * rest / STEADY_LINES))
}

recording() {
	local cpus

	export -f open_files make_sparse_waits make_storm
	mkdir $CGROUP
	single_waits
	whole_runs recording
	hand_overs recording

	# All CPUs share one clock, so a task's time on a CPU is its own only while the others idle.
	cpus=$(taskset -p $$)
	taskset -p 1 $$ >/dev/null
	sparse_waits sparse
	sparse_waits sparse_long
	storm
	insmod /tmp/lockstat.ko
	quiet_days
	busy_days
	rmmod lockstat
	cat /tmp/later >>/out/figures
	cp /tmp/lockstat-read /out
	taskset -p "${cpus##* }" $$ >/dev/null
}
