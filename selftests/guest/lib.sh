# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the guest scripts share: where things are, and how to enter a Debian tree.

set -euo pipefail

GUEST=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
CHECKOUT=$(realpath "$GUEST/../..")
CACHE=$(realpath -m "${LOCKSTAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lockstat}")
TREE_PATH=/usr/sbin:/usr/bin:/sbin:/bin
READER_PACKAGES=(gcc make pkg-config libc6-dev g++ libdw-dev libelf-dev libjson-c-dev
	libncurses-dev libnl-genl-3-dev)

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

as_root() {
	if ((EUID == 0)); then
		"$@"
	else
		sudo "$@"
	fi
}

# lock NAME: wait for other runs to finish with NAME, and keep it until this shell exits. What
# this shell starts has the use of it too.
lock() {
	local fd

	[[ " ${LOCKSTAT_LOCKS-} " != *" $1 "* ]] || return 0
	export LOCKSTAT_LOCKS="${LOCKSTAT_LOCKS-} $1"
	mkdir -p "$CACHE/locks"
	exec {fd}>"$CACHE/locks/$1"
	flock "$fd"
}

# in_tree TREE [BWRAP_OPTION...] COMMAND...: run COMMAND with TREE as its read-only root.
in_tree() {
	bwrap --ro-bind "$1" / --dev /dev --proc /proc --tmpfs /tmp --die-with-parent \
		--clearenv --setenv PATH "$TREE_PATH" --setenv LC_ALL C.UTF-8 "${@:2}"
}

# make_in_tree TREE DIR ARGUMENT...: run TREE's make, with DIR at /lockstat and the kselftest
# harness in /tmp/harness. Kernels of one release share objects through ccache, and so do checkouts.
# It stands in for gcc there, but not for cc.
make_in_tree() {
	local harness

	harness=$("$GUEST/linux-source") || return
	mkdir -p "$CACHE/ccache"
	in_tree "$1" --bind "$2" /lockstat --ro-bind "$harness" /tmp/harness \
		--bind "$CACHE/ccache" /tmp/ccache --setenv CCACHE_DIR /tmp/ccache \
		--setenv PATH "/usr/lib/ccache:$TREE_PATH" --setenv CC gcc \
		--chdir /lockstat make -s -j"$(nproc)" "${@:3}"
}

# missing_packages ROOT PACKAGE...: print those that are not installed under ROOT.
missing_packages() {
	# shellcheck disable=SC2016
	comm -13 <(dpkg-query --admindir="$1/var/lib/dpkg" -Wf '${db:Status-Status} ${Package}\n' |
		sed -n 's/^installed //p' | sort -u) <(printf '%s\n' "${@:2}" | sort -u)
}

# select_kernel NAME: set RELEASE, SUITE and FLAVOUR from NAME's line in the table of kernels.
select_kernel() {
	local name

	while read -r name RELEASE SUITE FLAVOUR; do
		[[ $name == "$1" ]] && return
	done <"$GUEST/kernels"
	die "unknown kernel '$1'; choose from: $(awk '/^[^#]/ { print $1 }' "$GUEST/kernels" | xargs)"
}

# fetch_kernel_tree NAME: select_kernel, and set TREE and VERSION (as uname -r has it) too.
# KERNEL_ROOT is where the kernel is installed, which is TREE for all but "own".
fetch_kernel_tree() {
	local packages

	select_kernel "$1"
	mapfile -t packages < <(sed -En "s/^(all|$RELEASE)\s//p" "$GUEST/packages" | xargs -n1)
	packages+=("${READER_PACKAGES[@]}")
	KERNEL_ROOT=
	case $FLAVOUR in
	small)
		TREE=$("$GUEST/tree" "$RELEASE" "${packages[@]}" bc bison flex libssl-dev)
		VERSION=$("$GUEST/small-kernel" "$1" "$TREE")
		;;
	own)
		KERNEL_ROOT=$("$GUEST/own-kernel")
		TREE=$("$GUEST/tree" "$RELEASE" "${packages[@]}")
		VERSION=$(<"$KERNEL_TREE/include/config/kernel.release")
		;;
	*)
		packages+=(linux-{image,headers}-"$FLAVOUR/$SUITE")
		TREE=$("$GUEST/tree" "$RELEASE" "${packages[@]}")
		# shellcheck disable=SC2016
		VERSION=$(dpkg-query --admindir="$TREE/var/lib/dpkg" -Wf '${Depends}' \
			"linux-headers-$FLAVOUR" | grep -oP 'linux-headers-\K[0-9][^ ,]*')
		;;
	esac
	KERNEL_ROOT=${KERNEL_ROOT:-$TREE}
}

# share_type KERNEL_ROOT VERSION: the filesystem by which that kernel can reach the host's files.
# RHEL leaves 9p out, and from 9 on its source no longer compiles.
share_type() {
	local type

	for type in 9p virtiofs; do
		if grep -qE "/$type\.ko" "$1/lib/modules/$2"/modules.{builtin,dep}; then
			echo "$type"
			return
		fi
	done
	die "kernel $2 needs CONFIG_9P_FS or CONFIG_VIRTIO_FS, built in or as a module that is built"
}

# build_directory NAME: where this checkout's build of that name is kept.
build_directory() {
	echo "$CACHE/build/${CHECKOUT##*/}-$(md5sum <<<"$CHECKOUT" | cut -c-8)-$1"
}

# copy_checkout DIR [RSYNC_OPTION...]: files are compared by content and stamped with the time of
# copying, so make also notices one that went back to an older version. What .gitignore names is
# left alone.
copy_checkout() {
	mkdir -p "$1"
	rsync --recursive --links --perms --checksum --delete --exclude=.git \
		--filter=':- .gitignore' "${@:2}" "$CHECKOUT/" "$1/"
}

# update_build_directory DIR: copy_checkout, but start afresh if a file has left the checkout. What
# was built from that file would stay, and could stand in for it.
update_build_directory() {
	[[ $(copy_checkout "$1" --dry-run --itemize-changes) != *'*deleting'* ]] || rm -rf "$1"
	copy_checkout "$1"
}
