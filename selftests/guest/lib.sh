# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
# What the guest scripts share: where things are, and how to enter a Debian tree.

set -euo pipefail

GUEST=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
CHECKOUT=$(realpath "$GUEST/../..")
CACHE=$(realpath -m "${LOCKSTAT_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/lockstat}")
TREE_PATH=/usr/sbin:/usr/bin:/sbin:/bin
READER_DEV_PACKAGES=(libc6-dev libdw-dev libelf-dev libjson-c-dev libncurses-dev libnl-genl-3-dev)
READER_PACKAGES=(gcc make pkg-config g++ "${READER_DEV_PACKAGES[@]}")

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

# in_build_tree [BWRAP_OPTION...] COMMAND...: run it where the fetched kernel's headers are, and
# the compilers for its guest, which $CC names.
in_build_tree() {
	local cross=(--setenv CC gcc)

	[[ $MACHINE == amd64 ]] ||
		cross=(--ro-bind "$TREE/usr/src" /usr/src --ro-bind "$TREE/lib/modules" /lib/modules
			--setenv ARCH arm64 --setenv CROSS_COMPILE aarch64-linux-gnu-
			--setenv CC aarch64-linux-gnu-gcc --setenv PKG_CONFIG aarch64-linux-gnu-pkg-config)
	in_tree "$BUILD_TREE" "${cross[@]}" "$@"
}

# make_in_tree DIR ARGUMENT...: run make there, with DIR at /lockstat and the kselftest harness in
# /tmp/harness. Kernels of one release share objects through ccache, and so do checkouts. It stands
# in for gcc there, but not for cc.
make_in_tree() {
	local harness

	harness=$("$GUEST/linux-source") || return
	mkdir -p "$CACHE/ccache"
	in_build_tree --bind "$1" /lockstat --ro-bind "$harness" /tmp/harness \
		--bind "$CACHE/ccache" /tmp/ccache --setenv CCACHE_DIR /tmp/ccache \
		--setenv PATH "/usr/lib/ccache:$TREE_PATH" \
		--chdir /lockstat make -s -j"$(nproc)" "${@:2}"
}

# missing_packages ROOT PACKAGE...: print those that are not installed under ROOT.
missing_packages() {
	# shellcheck disable=SC2016
	comm -13 <(dpkg-query --admindir="$1/var/lib/dpkg" \
		-Wf '${db:Status-Status} ${Package}:${Architecture}\n' |
		sed -En 's/:(amd64|all)$//; s/^installed //p' | sort -u) \
		<(printf '%s\n' "${@:2}" | sort -u)
}

# mirror LABEL: where this machine's apt gets the archive with that label.
mirror() {
	# shellcheck disable=SC2016
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sed -n 1p
}

# bootstrap RELEASE DIR OPTION...: make a Debian tree from this machine's mirror.
bootstrap() {
	local main security

	[[ $(mirror Debian) ]] || as_root apt-get -qq update
	main=$(mirror Debian)
	security=$(mirror Debian-Security)
	[[ $main ]] || die "apt knows no Debian mirror; the guests need a Debian host"

	as_root rm -rf --one-file-system "$2"
	{
		echo "deb $main $1 main"
		[[ -z $security ]] || echo "deb $security $1-security main"
		# Debian has withdrawn bullseye's backports.
		[[ $1 == bullseye ]] || echo "deb $main $1-backports main"
	} | as_root mmdebstrap --aptopt='Acquire::Languages "none"' --aptopt='Acquire::Retries "3"' \
		--dpkgopt="$GUEST/dpkg.cfg" "${@:3}" "$1" "$2" - &&
		as_root mkdir -p "$2"/{lockstat,out,usr/src,lib/modules}
}

# logged LOG WHAT COMMAND...: show its output only if it fails.
logged() {
	"${@:3}" >"$1" 2>&1 && return
	tail -n 30 "$1" >&2
	die "cannot $2; the whole log is in $1"
}

# select_kernel NAME: set MACHINE, RELEASE, SUITE and FLAVOUR from NAME's line in the table of kernels.
select_kernel() {
	local name

	while read -r name MACHINE RELEASE SUITE FLAVOUR; do
		[[ $name == "$1" ]] && return
	done <"$GUEST/kernels"
	die "unknown kernel '$1'; choose from: $(awk '/^[^#]/ { print $1 }' "$GUEST/kernels" | xargs)"
}

# packages_for WORD...: those on the lines of the table of packages that begin so.
packages_for() {
	local IFS='|'

	sed -En "s/^($*)\s//p" "$GUEST/packages" | xargs -n1
}

# fetch_trees PACKAGE...: set TREE, which has these too, and BUILD_TREE. No arm64 program can run
# here, so the compilers for such a guest have a tree of their own.
fetch_trees() {
	local packages tools

	mapfile -t packages < <(packages_for all "$RELEASE" "$MACHINE")
	if [[ $MACHINE == amd64 ]]; then
		TREE=$("$GUEST/tree" "$RELEASE" "${packages[@]}" "${READER_PACKAGES[@]}" "$@") || exit
		BUILD_TREE=$TREE
	else
		mapfile -t tools < <(packages_for cross)
		TREE=$("$GUEST/foreign-tree" "$RELEASE-$FLAVOUR" "$MACHINE" "${packages[@]}" \
			"${READER_DEV_PACKAGES[@]}" "$@") || exit
		BUILD_TREE=$("$GUEST/tree" "$RELEASE-cross" "${tools[@]}" \
			"${READER_DEV_PACKAGES[@]/%/:$MACHINE}") || exit
	fi
}

# add_build_tools PACKAGE...
add_build_tools() {
	"$GUEST/tree" "${BUILD_TREE##*/}" "$@" >/dev/null
}

# fetch_kernel_tree NAME: select_kernel and fetch_trees, and set VERSION (as uname -r has it) too.
# KERNEL_ROOT is where the kernel is installed, which is TREE for all but "own".
fetch_kernel_tree() {
	local kbuild

	select_kernel "$1"
	KERNEL_ROOT=
	case $FLAVOUR in
	small)
		fetch_trees
		add_build_tools bc bison flex gcc libc6-dev libssl-dev
		VERSION=$("$GUEST/small-kernel" "$1" "$TREE" "$BUILD_TREE")
		;;
	own)
		KERNEL_ROOT=$("$GUEST/own-kernel")
		fetch_trees
		VERSION=$(<"$KERNEL_TREE/include/config/kernel.release")
		;;
	*)
		fetch_trees linux-{image,headers}-"$FLAVOUR/$SUITE"
		if [[ $MACHINE == amd64 ]]; then
			# shellcheck disable=SC2016
			VERSION=$(dpkg-query --admindir="$TREE/var/lib/dpkg" -Wf '${Depends}' \
				"linux-headers-$FLAVOUR" | grep -oP 'linux-headers-\K[0-9][^ ,]*')
		else
			VERSION=$(ls "$TREE/lib/modules")
			kbuild=("$TREE"/usr/lib/linux-kbuild-*)
			add_build_tools "${kbuild[0]##*/}/$SUITE"
		fi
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
