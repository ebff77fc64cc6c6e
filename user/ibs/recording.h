/* SPDX-License-Identifier: GPL-2.0 */
/* Recordings of IBS samples, in the format that docs/formats.rst describes. Neither side seeks. */
#ifndef IBS_RECORDING_H
#define IBS_RECORDING_H

#include "ibs/stream.h"

extern const struct ibs_sink ibs_recorder;

/* Reads the header. A file that is no recording is fatal, and the message calls it @name. */
void ibs_recording_open(FILE *file, const char *name, struct ibs_source *source);
/* Adds every whole sample to @stream. Returns NULL, or what is wrong with the rest. */
const char *ibs_recording_read(FILE *file, struct ibs_stream *stream);

#endif /* IBS_RECORDING_H */
