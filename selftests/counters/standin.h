/* SPDX-License-Identifier: GPL-2.0 */
/* For the programs that make samples with the simulated PMUs of modules/ibs_standin.ko. */
#ifndef SELFTESTS_IBS_STANDIN_H
#define SELFTESTS_IBS_STANDIN_H

#include <fcntl.h>

#include "ibs/synthetic.h"
#include "lib/harness.h"
#include "modules/ibs_standin.h"

#define REQUESTS "/tmp/ibs_test.requests"
#define REAL_IBS "this machine has real IBS PMUs"

static inline void put_request(const char *path, const struct ibs_case *sample, int count)
{
	struct ibs_standin_request request = { sample->is_fetch, count, sample->nr_registers,
					       sample->caps };
	int fd = open(path, O_WRONLY | O_CREAT | O_APPEND, 0600);

	memcpy(request.registers, sample->registers, sizeof(request.registers));
	REQUIRE(write(fd, &request, sizeof(request)) == sizeof(request));
	close(fd);
}

static inline struct ibs_case *load_at(unsigned long code, unsigned long data)
{
	static struct ibs_case load;

	load = (struct ibs_case)OP_CASE("", 0, 0, "", OP_CTL, code, 0, 3, LOAD_MISS | AT(32, 200),
					data, PHYSICAL);
	return &load;
}

static inline void make_loads(unsigned long code, unsigned long data, int count)
{
	put_request(IBS_STANDIN_DEVICE, load_at(code, data), count);
}

static inline bool has_real_ibs(void)
{
	module_unload("ibs_standin");
	return !access("/sys/bus/event_source/devices/ibs_op", F_OK);
}

static inline bool load_standin(const char *parameters)
{
	if (has_real_ibs())
		return false;
	module_load("ibs_standin", parameters);
	unlink(REQUESTS);
	return true;
}

#endif
