# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
# What holds for lockstat in a scratch system, however it was installed. Guests boot $kernel.

version=$(<"$CHECKOUT/VERSION")
next_version=$version.1

copy_source() {
	copy_checkout "$SCRATCH/home/source"
	inside 'cd source; git init; git add .; git -c user.name=test -c user.email= commit -m test'
	# Otherwise DKMS chooses kernels by the one that this machine runs.
	inside 'echo autoinstall_all_kernels=yes >>/etc/dkms/framework.conf'
}

# The files named here are all that a release must change.
copy_as_next_version() {
	inside "rm -rf next; git clone source next; cd next
		sed -i '0,/${version//./\\.}/s//$next_version/' \\
			VERSION dkms.conf debian/changelog rpm/lockstat.spec"
}

# installed_for KERNEL
installed_for() {
	inside "dkms status -k $1 | grep -Fx 'lockstat/$version, $1, x86_64: installed'"
	inside "modinfo -k $1 -F vermagic lockstat | grep -F '$1 '"
	inside "modinfo -k $1 -F version lockstat | grep -Fx $version"
	inside "modinfo -k $1 -F signer lockstat | grep DKMS"
}

# next_version_took_over KERNEL
next_version_took_over() {
	local old=$version version=$next_version

	installed_for "$1"
	inside "test ! -e /usr/src/lockstat-$old; test ! -e /var/lib/dkms/lockstat/$old
		lockstat-read --version | grep -Fx 'lockstat-read $version'"
}

shows_waits() {
	"$GUEST/run" --root "$ROOT" --cpus 2 "$kernel" \
		"set -- $version; $(<"$CHECKOUT/selftests/packaging/show-waits")"
}

# upgrade_leaves_the_units_on_or_off PACKAGE, whose path starts in /home/source.
upgrade_leaves_the_units_on_or_off() {
	"$GUEST/run" --root "$ROOT" --cpus 2 --append mitigations=off --timeout 1200 \
		--out "$SCRATCH/home/source" "$kernel" "/out/selftests/packaging/upgrade /out/$1"
}

nothing_is_left() {
	list_files | diff "$SCRATCH/files" -
	inside 'test -z "$(dkms status; grep lockstat /lib/modules/*/modules.dep)"'
}

# completes EXPECTED WORD...
completes() {
	local offered

	offered=$(inside "source/selftests/packaging/complete ${*:2}")
	diff <(echo "$1") <(echo "$offered")
}

has_every_manual_page() {
	local file

	for file in "$CHECKOUT"/docs/man/*.rst; do
		grep -qF "include:: ${file##*/}" "$CHECKOUT"/docs/man/*.rst ||
			inside "zgrep -x '.SH SYNOPSIS' \$(man -w $(basename "$file" .rst))"
	done
}

has_the_units_turned_off() {
	inside 'ls /lib/systemd/system/lockstat-metrics.{service,timer}'
	inside 'ls /lib/systemd/system/lockstat-record.service'
	inside 'said=$(systemd-analyze verify --man=no lockstat-record.service 2>&1)
		[[ $said != *lockstat* ]]'
	inside 'ls /usr/share/lockstat/lockstat-alerts.yml'
	inside 'test -z "$(find /etc -name "lockstat*")"'
}
