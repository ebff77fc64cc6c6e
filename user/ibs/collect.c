// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "arch/arch.h"
#include "ibs/collect.h"
#include "ibs/decode.h"
#include "perf/event.h"
#include "perf/sampler.h"

/* Newer kernels refuse less, as AMD's manuals do. */
#define MIN_OP_PERIOD 144

#define CPUID_VENDOR 0
#define CPUID_VERSION 1
#define CPUID_AMD_FEATURES 0x80000001
#define CPUID_NAME 0x80000002
#define CPUID_NAME_LEAVES 3
#define FEATURE_HYPERVISOR BIT(31) /* in ECX of CPUID_VERSION */
#define FEATURE_IBS BIT(10) /* in ECX of CPUID_AMD_FEATURES */

static const char *cpu_vendor(void)
{
	struct cpuid_leaf leaf = read_cpuid(CPUID_VENDOR);
	u32 letters[] = { leaf.ebx, leaf.edx, leaf.ecx, 0 };

	return intern((const char *)letters);
}

static const char *cpu_name(void)
{
	struct cpuid_leaf leaves[CPUID_NAME_LEAVES + 1] = {};
	const char *name = (const char *)leaves;
	int length;

	for (int i = 0; i < CPUID_NAME_LEAVES; i++)
		leaves[i] = read_cpuid(CPUID_NAME + i);
	length = strlen(name);
	while (length && name[length - 1] == ' ')
		length--;
	return intern_format("%.*s", length, name);
}

static const char *pmu_name(enum ibs_kind kind)
{
	return intern_format("ibs_%s", ibs_kind_name(kind));
}

static const char *why_missing(enum ibs_kind kind)
{
	const char *vendor = IS_X86 ? cpu_vendor() : "arm64";

	if (read_cpuid(CPUID_AMD_FEATURES).ecx & FEATURE_IBS)
		return intern_format("the CPU has it, but the kernel has no %s PMU in %s",
				     pmu_name(kind), PMU_DIRECTORY);
	if (strcmp(vendor, "AuthenticAMD") != 0)
		return intern_format("only AMD CPUs have it, and this one is %s", vendor);
	if (read_cpuid(CPUID_VERSION).ecx & FEATURE_HYPERVISOR)
		return "this is a virtual machine, and its hypervisor does not offer it";
	return "this CPU lacks it, or the firmware has turned it off";
}

static struct perf_event_attr find_pmu(enum ibs_kind kind)
{
	struct perf_event_attr attr;

	if (!pmu_find(pmu_name(kind), &attr))
		die("IBS is unavailable: %s", why_missing(kind));
	return attr;
}

static u64 round_period(enum ibs_kind kind, u64 period)
{
	u64 least = kind == IBS_OP ? MIN_OP_PERIOD : IBS_PERIOD_UNIT;
	u64 rounded = max_u64(period - period % IBS_PERIOD_UNIT, least);

	if (rounded > period)
		note("period %llu raised to %llu, the least that IBS takes", period, rounded);
	if (rounded < period)
		note("period %llu rounded down to %llu, as IBS counts in steps of %d", period,
		     rounded, IBS_PERIOD_UNIT);
	return rounded;
}

void ibs_source_here(struct ibs_source *source, enum ibs_kind kind, u64 period)
{
	u32 version = read_cpuid(CPUID_VERSION).eax;

	find_pmu(kind);
	*source = (struct ibs_source){
		.kind = kind,
		.period = round_period(kind, period),
		.family = (version >> 8 & 0xf) + (version >> 20 & 0xff),
		.model = (version >> 4 & 0xf) | (version >> 12 & 0xf0),
		.stepping = version & 0xf,
		.cpu_name = cpu_name(),
	};
}

static void name_addresses(const struct ibs_source *source, const struct tasks *tasks,
			   const struct sample *taken, struct ibs_sample *sample)
{
	struct ibs_decoded decoded;
	const struct ibs_value *field = decoded.field;

	ibs_decode(source, sample, &decoded);
	if (field[IBS_RIP].is_known)
		sample->code = tasks_locate(tasks, taken, field[IBS_RIP].number);
	if (source->kind == IBS_OP && field[IBS_LIN_ADDR].is_known)
		sample->data = tasks_locate(tasks, taken, field[IBS_LIN_ADDR].number);
}

/* The raw data is the capability word and then the registers. */
static void on_sample(const struct sample *taken, const struct tasks *tasks, void *context)
{
	struct ibs_stream *stream = context;
	struct ibs_sample sample = {
		.time = taken->time,
		.cpu = taken->cpu,
		.pid = taken->pid,
		.tid = taken->tid,
		.comm = tasks_comm(tasks, taken->tid),
	};
	const size_t caps_size = sizeof(sample.caps);

	if (taken->raw_size < caps_size + ibs_min_registers(stream->source.kind) * sizeof(u64))
		die("the kernel gave an IBS sample of only %zu bytes", taken->raw_size);
	sample.nr_registers =
		min_u64((taken->raw_size - caps_size) / sizeof(u64), IBS_MAX_REGISTERS);
	memcpy(&sample.caps, taken->raw, caps_size);
	memcpy(sample.registers, (const u8 *)taken->raw + caps_size,
	       sample.nr_registers * sizeof(u64));
	name_addresses(&stream->source, tasks, taken, &sample);
	ibs_stream_add(stream, &sample);
}

static void on_round(void *stream)
{
	ibs_stream_flush(stream);
}

void ibs_collect(struct ibs_stream *stream, struct run *run, struct output *output)
{
	struct perf_event_attr attr = find_pmu(stream->source.kind);
	const struct sampler_request request = {
		.events = &attr,
		.nr_events = 1,
		.on_sample = on_sample,
		.on_round = on_round,
		.context = stream,
	};
	struct sampler sampler;
	int error;

	attr.sample_period = stream->source.period;
	attr.sample_type = PERF_SAMPLE_RAW;
	error = sampler_open(&sampler, &request, run);
	if (error)
		die("cannot sample with IBS: %s", event_strerror(error));

	ibs_stream_open(stream, output);
	sampler_run(&sampler);
	stream->lost = sampler.lost;
	stream->throttled = sampler.throttled;
	stream->is_complete = true;
	ibs_stream_close(stream);
	sampler_close(&sampler);
}
