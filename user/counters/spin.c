// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "counters/spin.h"

static const char *device_absence(void)
{
	int fd = open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC);

	if (fd >= 0) {
		close(fd);
		return NULL;
	}
	if (errno == ENOENT && access("/sys/module/lockstat", F_OK))
		return "the lockstat module is not loaded";
	return intern_format("cannot open %s: %s", LOCKSTAT_DEVICE, strerror(errno));
}

static const char *blind_spot(const struct lockstat_info *info)
{
	for (unsigned int type = 0; type < LOCKSTAT_NR_LOCK_TYPES; type++) {
		if (BIT(type) & spinning_types() && coverage_is_blind(info->coverage[type]))
			return intern_format("%s waits go unseen: %s", type_name(type),
					     coverage_reason(info->coverage[type]));
	}
	return NULL;
}

void spin_open(struct spin_meter *spin)
{
	*spin = (struct spin_meter){
		.absence = device_absence(),
		.request.keys = KEY_CPU,
	};
	if (spin->absence)
		return;
	capture_open(&spin->capture, &spin->request);
	spin->absence = blind_spot(&spin->capture.device.info);
	if (spin->absence) {
		capture_close(&spin->capture);
		return;
	}
	capture_configure(&spin->capture, 0, NULL);
	capture_start(&spin->capture);
}

u64 spin_read(struct spin_meter *spin, struct cpu_counts *cpus, size_t nr_cpus)
{
	struct result result;
	u64 lost;

	if (spin->absence)
		return 0;
	capture_read_interval(&spin->capture, &result);
	for (struct cpu_counts *cpu = cpus; cpu < cpus + nr_cpus; cpu++) {
		struct spin sum = {};

		for (size_t i = 0; i < result.nr_rows; i++) {
			if (!result.rows[i].other && result.rows[i].cpu == cpu->cpu)
				spin_add(&sum, &result.rows[i].stats.spin);
		}
		cpu->counts.spin_ns = sum.ns;
		cpu->counts.spin_is_lower_bound = sum.is_incomplete;
	}
	lost = result_lost_waits(&result);
	result_free(&result);
	capture_tidy(&spin->capture, NULL, NULL);
	return lost;
}

void spin_close(struct spin_meter *spin)
{
	if (!spin->absence)
		capture_close(&spin->capture);
}
