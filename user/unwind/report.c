// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>

#include "unwind/report.h"

void report_put_text(FILE *out, const char *text)
{
	fwrite(text ?: "", strlen(text ?: "") + 1, 1, out);
}

void report_put_number(FILE *out, u64 number)
{
	fprintf(out, "%llx%c", number, '\0');
}

const char *report_text(struct report *report)
{
	const char *text = report_has_more(report) ? report->next : "";

	if (report_has_more(report))
		report->next += strlen(text) + 1;
	return text;
}

u64 report_number(struct report *report)
{
	return strtoull(report_text(report), NULL, 16);
}
