/* SPDX-License-Identifier: GPL-2.0 */
/* From JSON to a result. formats/save.c is the inverse. Whatever is wrong is fatal. */
#ifndef FORMATS_LOAD_H
#define FORMATS_LOAD_H

#include "formats/node.h"
#include "formats/scan.h"
#include "model/result.h"

/* The member that marks a file of "why", which has findings in place of rows. */
#define WHY_MEMBER "verdict"

void check_format_number(const struct node *head);
/* Fills a new result from the @head that @scanner has just given, and from its rows. */
void result_load(struct json_object *head, struct scanner *scanner, struct result *result);

/* Parts of that. */
void get_hangs(const struct node *head, struct hangs *hangs);
void get_remarks(const struct node *head, struct result *result);
u8 get_coverage(const struct node *head, unsigned int type, bool unavailable);

#endif /* FORMATS_LOAD_H */
