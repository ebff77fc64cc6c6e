/* SPDX-License-Identifier: GPL-2.0 */
/* Findings as JSON, and back. docs/formats.rst describes the members. */
#ifndef WHY_FILE_H
#define WHY_FILE_H

#include <stdio.h>

#include "formats/history.h"
#include "why/findings.h"

void findings_save(FILE *out, const struct findings *findings);
/* From such a file or from an ordinary result, as saved_read() takes them. Damage is fatal. */
void findings_load(struct findings *findings, struct selection selection);

#endif /* WHY_FILE_H */
