/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FORMATS_SAVE_HANGS_H
#define FORMATS_SAVE_HANGS_H

#include "formats/json.h"
#include "model/hangs.h"

/* Adds their members to the head of a result. However many they are, that stays readable. */
void json_add_hangs(struct json_object *head, const struct hangs *hangs);
/* For a line of a history: without an empty list, or the addresses of frames. */
void json_add_brief_hangs(struct json_object *head, const struct hangs *hangs);

#endif /* FORMATS_SAVE_HANGS_H */
