# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A throwaway Debian system: an overlay in memory on a cached tree, which stays as it was.

# open_scratch TREE: set SCRATCH to a temporary directory, and ROOT to the system inside it.
open_scratch() {
	BASE=$1
	SCRATCH=$(mktemp -d)
	ROOT=$SCRATCH/root
	trap 'as_root umount --recursive --lazy "$SCRATCH"; rmdir "$SCRATCH"' EXIT
	as_root mount -t tmpfs -o "mode=755,uid=$EUID" scratch "$SCRATCH"
	as_root mkdir "$SCRATCH"/{root,upper,work}
	as_root mount -t overlay scratch "$ROOT" \
		-o "lowerdir=$BASE,upperdir=$SCRATCH/upper,workdir=$SCRATCH/work"
	mkdir "$SCRATCH/home"
	# The cached trees leave out manual pages.
	as_root sed -i '\,^path-exclude=/usr/share/,d' "$ROOT"/etc/dpkg/dpkg.cfg.d/*
}

# inside SCRIPT: run it as root in the system's /home, which is $SCRATCH/home. Nothing there can
# reach the network or load a module.
inside() {
	as_root bwrap --bind "$ROOT" / --bind "$SCRATCH/home" /home --chdir /home \
		--dev /dev --proc /proc --tmpfs /run --tmpfs /tmp --die-with-parent \
		--unshare-net --unshare-pid --cap-drop CAP_SYS_MODULE --clearenv \
		--setenv PATH "/usr/local/bin:$TREE_PATH" --setenv LC_ALL C.UTF-8 \
		--setenv HOME /home --setenv DEBIAN_FRONTEND noninteractive \
		bash -euxo pipefail -c "$1" </dev/null
}

# The names that the system has and the cached tree lacks, but for the signing key that DKMS makes
# for all modules. The overlay records a deletion as a character device.
list_files() {
	local name

	as_root find "$SCRATCH/upper" ! -type c ! -path '*/var/lib/dkms/mok.*' -printf '%P\n' |
		sort | while read -r name; do
		[[ -e $BASE/$name || -L $BASE/$name ]] || echo "$name"
	done
}
