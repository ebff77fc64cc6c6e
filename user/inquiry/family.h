/* SPDX-License-Identifier: GPL-2.0 */
/* The descendants that -p leaves out. In a forking server they do all the work. */
#ifndef INQUIRY_FAMILY_H
#define INQUIRY_FAMILY_H

#include "inquiry/side.h"
#include "why/findings.h"

/* Both are of the processes and their descendants together. */
struct family {
	bool is_wanted;
	struct side locks, sleeps;
};

void family_start(struct family *family, const struct capture_request *request);
void family_reset(struct family *family);
void family_tend(struct family *family);
void family_stop(struct family *family);
/* Sets the children of @findings, whose own figures must be there. */
void family_read(struct family *family, struct findings *findings);
void family_close(struct family *family);

#endif /* INQUIRY_FAMILY_H */
