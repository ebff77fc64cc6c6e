/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SELFTESTS_MOUNT_H
#define SELFTESTS_MOUNT_H

/* Mounts over @target for this process and its children alone. A NULL @type binds @source. */
void mount_privately(const char *source, const char *target, const char *type, const char *options);

#endif
