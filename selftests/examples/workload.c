// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the programs that the manual's examples measure. It makes seven known waits and
 * seven simulated IBS samples of each kind, and spins. With --forever it repeats all but the spin.
 */
#include <err.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "../modules/ibs_standin.h"
#include "../modules/known_waits.h"

#define COUNT 7
#define ON(bit) (1ULL << (bit))
/* Enabled and valid; a fetch is also complete. */
#define OP_CTL (ON(17) | ON(18))
#define FETCH_CTL (ON(48) | ON(49) | ON(50))
/* A load that missed the data cache for 200 cycles, with a valid linear address. */
#define LOAD_MISS (ON(0) | ON(7) | ON(17) | 200ULL << 32)

static char missed_line[64] __attribute__((aligned(64)));

static __attribute__((noipa)) void make_samples(int fd)
{
	const __u64 code = (unsigned long)make_samples, data = (unsigned long)missed_line;
	const struct ibs_standin_request requests[] = {
		{ 0, COUNT, 7, 0, { OP_CTL, code, 0, 0, LOAD_MISS, data } },
		{ 1, COUNT, 3, 0, { FETCH_CTL, code } },
	};

	for (int i = 0; i < 2; i++)
		if (write(fd, &requests[i], sizeof(requests[i])) < 0)
			err(1, IBS_STANDIN_DEVICE);
}

static __attribute__((noipa)) void spin(void)
{
	while (clock() < CLOCKS_PER_SEC / 4)
		for (volatile int i = 0; i < 1000000; i++)
			;
}

int main(int argc, char **argv)
{
	int forever = argc > 1 && !strcmp(argv[1], "--forever");
	int ibs = open(IBS_STANDIN_DEVICE, O_WRONLY), known = open(KNOWN_DEVICE, O_RDWR);

	do {
		make_samples(ibs);
		if (ioctl(known, KNOWN_IOC_TIME_OUT, COUNT))
			err(1, KNOWN_DEVICE);
	} while (forever && !usleep(100000));
	spin();
	return 0;
}
