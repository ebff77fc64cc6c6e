# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# What the tests of the project's own scripts share: each starts in an empty directory.

# shellcheck source=selftests/guest/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/../guest/lib.sh"
# shellcheck source=selftests/lib/tap.sh
. "$CHECKOUT/selftests/lib/tap.sh"

export LC_ALL=C
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

enter_empty_directory() {
	cd "$(mktemp -d -p "$SCRATCH")" || return
}
BEFORE_EACH=enter_empty_directory
