/* SPDX-License-Identifier: GPL-2.0 */
/* perf's CSV. A space follows the separator, so quoting would not work: names are escaped. */
#ifndef FORMATS_CSV_H
#define FORMATS_CSV_H

#include "formats/sheet.h"

void csv_print(FILE *out, const struct sheet *sheet, const char *separator, bool with_headings);

#endif /* FORMATS_CSV_H */
