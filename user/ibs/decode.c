// SPDX-License-Identifier: GPL-2.0
#include "ibs/decode.h"

/* What must hold for some bits to mean anything. */
enum condition {
	ALWAYS = 0,
	VALID = BIT(0), /* the sample as a whole */
	HAS_RIP = BIT(1),
	HAS_LINEAR = BIT(2),
	HAS_PHYSICAL = BIT(3),
	HAS_TLB = BIT(4),
	HAS_TLB_HITS = BIT(5),
	HAS_REFILL = BIT(6),
	HAS_TARGET = BIT(7),
	HAS_STATUS = BIT(8),
	IS_BRANCH = BIT(9),
	IS_CACHED = BIT(10),
	IS_LOAD_MISS = BIT(11),
	IS_COMPLETE = BIT(12),
	IS_ZEN4 = BIT(13),
	NO_ERRATUM = BIT(14),
};

/* A field that is some bits of a register as they stand. */
struct rule {
	enum ibs_field field;
	u8 reg;
	u8 first_bit;
	u8 nr_bits;
	u32 needs;
};

struct data_source {
	const char *name;
	bool has_hit_state;
	bool has_node;
};

const struct ibs_field_info ibs_fields[NR_IBS_FIELDS] = {
#define IBS_FIELD(id, ...) { __VA_ARGS__ },
#include "ibs/fields.h"
};

static const struct rule op_rules[] = {
	{ IBS_ENABLE, OP_CONTROL, 17, 1, ALWAYS },
	{ IBS_VALID, OP_CONTROL, 18, 1, ALWAYS },
	{ IBS_CNT_CTL, OP_CONTROL, 19, 1, ALWAYS },
	{ IBS_RIP, OP_RIP, 0, 64, HAS_RIP },
	{ IBS_COMP_TO_RET, OP_DATA, 0, 16, VALID },
	{ IBS_TAG_TO_RET, OP_DATA, 16, 16, VALID },
	{ IBS_RETURN, OP_DATA, 34, 1, IS_BRANCH },
	{ IBS_TAKEN, OP_DATA, 35, 1, IS_BRANCH },
	{ IBS_MISPREDICTED, OP_DATA, 36, 1, IS_BRANCH },
	{ IBS_BRANCH, OP_DATA, 37, 1, VALID },
	{ IBS_RIP_INVALID, OP_DATA, 38, 1, VALID },
	{ IBS_FUSED, OP_DATA, 39, 1, VALID },
	{ IBS_MICROCODE, OP_DATA, 40, 1, VALID },
	{ IBS_LOAD, OP_DATA3, 0, 1, VALID },
	{ IBS_STORE, OP_DATA3, 1, 1, VALID },
	{ IBS_L1_DTLB_MISS, OP_DATA3, 2, 1, HAS_TLB },
	{ IBS_L2_DTLB_MISS, OP_DATA3, 3, 1, HAS_TLB },
	{ IBS_L1_DTLB_2M, OP_DATA3, 4, 1, HAS_TLB_HITS },
	{ IBS_L1_DTLB_1G, OP_DATA3, 5, 1, HAS_TLB_HITS },
	{ IBS_DC_MISS, OP_DATA3, 7, 1, IS_CACHED },
	{ IBS_MISALIGNED, OP_DATA3, 8, 1, VALID },
	{ IBS_WRITE_COMBINING, OP_DATA3, 13, 1, VALID },
	{ IBS_UNCACHED, OP_DATA3, 14, 1, VALID },
	{ IBS_LOCKED, OP_DATA3, 15, 1, VALID },
	{ IBS_MISS_NO_MAB, OP_DATA3, 16, 1, VALID },
	{ IBS_LIN_VALID, OP_DATA3, 17, 1, VALID },
	{ IBS_PHYS_VALID, OP_DATA3, 18, 1, VALID },
	{ IBS_L2_MISS, OP_DATA3, 20, 1, IS_CACHED | NO_ERRATUM },
	{ IBS_PREFETCH, OP_DATA3, 21, 1, VALID },
	{ IBS_OPEN_REQUESTS, OP_DATA3, 26, 6, NO_ERRATUM },
	{ IBS_MISS_LAT_RAW, OP_DATA3, 32, 16, VALID },
	{ IBS_LOAD_MISS_LAT, OP_DATA3, 32, 16, IS_CACHED | IS_LOAD_MISS },
	{ IBS_TLB_REFILL_LAT, OP_DATA3, 48, 16, HAS_TLB | HAS_REFILL },
	{ IBS_LIN_ADDR, OP_LINEAR, 0, 64, HAS_LINEAR },
	{ IBS_PHYS_ADDR, OP_PHYSICAL, 0, 64, HAS_PHYSICAL },
	{ IBS_BRANCH_TARGET, OP_BRANCH_TARGET, 0, 64, IS_BRANCH | HAS_TARGET },
};

static const struct rule fetch_rules[] = {
	{ IBS_FETCH_LAT, FETCH_CONTROL, 32, 16, HAS_STATUS },
	{ IBS_ENABLE, FETCH_CONTROL, 48, 1, ALWAYS },
	{ IBS_VALID, FETCH_CONTROL, 49, 1, ALWAYS },
	{ IBS_FETCH_COMPLETE, FETCH_CONTROL, 50, 1, VALID },
	{ IBS_IC_MISS, FETCH_CONTROL, 51, 1, HAS_STATUS | NO_ERRATUM },
	{ IBS_PHYS_VALID, FETCH_CONTROL, 52, 1, VALID },
	{ IBS_L1_ITLB_MISS, FETCH_CONTROL, 55, 1, HAS_STATUS },
	{ IBS_L2_ITLB_MISS, FETCH_CONTROL, 56, 1, HAS_STATUS },
	{ IBS_RAND_EN, FETCH_CONTROL, 57, 1, ALWAYS },
	{ IBS_L2_MISS, FETCH_CONTROL, 58, 1, HAS_STATUS | IS_COMPLETE },
	{ IBS_OP_CACHE_MISS, FETCH_CONTROL, 60, 1, HAS_STATUS | IS_ZEN4 },
	{ IBS_L3_MISS, FETCH_CONTROL, 61, 1, HAS_STATUS | IS_ZEN4 },
	{ IBS_RIP, FETCH_LINEAR, 0, 64, VALID },
	{ IBS_LIN_ADDR, FETCH_LINEAR, 0, 64, VALID },
	{ IBS_PHYS_ADDR, FETCH_PHYSICAL, 0, 64, HAS_PHYSICAL },
	{ IBS_TLB_REFILL_LAT, FETCH_EXTENDED, 0, 16, HAS_STATUS | HAS_REFILL },
};

#define SOURCE_IO 7

static const struct data_source older_sources[8] = {
	[2] = { "local-cache", true, false },
	[3] = { "dram", false, true },
	[4] = { "remote-cache", false, true },
	[SOURCE_IO] = { "io", false, true },
};

static const struct data_source zen4_sources[32] = {
	[1] = { "local-cache", true, false },
	[2] = { "near-cache", true, false },
	[3] = { "dram", false, true },
	[5] = { "far-cache", true, false },
	[6] = { "long-latency-memory", false, true },
	[SOURCE_IO] = { "io", false, true },
	[8] = { "extension-memory", false, true },
	[12] = { "peer-memory", false, true },
};

static const char *const page_sizes[4] = { "4K", "2M", "1G" };
static const char *const erratum_1347_page_sizes[4] = { "4K", "16K", "2M", "1G" };

static u64 bits(u64 value, unsigned int first, unsigned int count)
{
	return value >> first & ~0ULL >> (64 - count);
}

static bool bit(u64 value, unsigned int number)
{
	return bits(value, number, 1);
}

static u32 when(bool holds, enum condition condition)
{
	return holds ? condition : 0;
}

static void set_number(struct ibs_decoded *decoded, enum ibs_field field, u64 number)
{
	decoded->field[field] = (struct ibs_value){ .is_known = true, .number = number };
}

static void set_text(struct ibs_decoded *decoded, enum ibs_field field, const char *text)
{
	decoded->field[field] = (struct ibs_value){ .is_known = text, .text = text };
}

static void apply_rules(const struct rule *rules, size_t count, u32 holding, const u64 *registers,
			struct ibs_decoded *decoded)
{
	for (const struct rule *rule = rules; rule < rules + count; rule++) {
		if (!(rule->needs & ~holding))
			set_number(decoded, rule->field,
				   bits(registers[rule->reg], rule->first_bit, rule->nr_bits));
	}
}

/* The first Zen 3 models, to which errata 1197, 1238, 1293 and 1347 apply. */
static bool has_zen3_errata(const struct ibs_source *source)
{
	return source->family == 0x19 && source->model < 0x10;
}

/* No Zen 3 model fills it in. The family's other models are Zen 4. */
static bool fills_in_hit_state(const struct ibs_source *source)
{
	u32 series = source->model >> 4;

	return source->family != 0x19 || series == 0x1 || series > 0x5;
}

static bool fetch_status_needs_physical(const struct ibs_source *source)
{
	u32 series = source->model >> 4;

	if (source->family != 0x1a)
		return source->family > 0x1a;
	return series == 0x5 || (series >= 0x8 && series <= 0xa) || series == 0xc;
}

static bool has_register(const struct ibs_sample *sample, u32 capability, size_t reg)
{
	return (sample->caps & capability) && reg < sample->nr_registers;
}

static u32 op_conditions(const struct ibs_source *source, const struct ibs_sample *sample)
{
	const u64 *regs = sample->registers;
	u64 data3 = regs[OP_DATA3];
	bool linear = bit(data3, 17), physical = bit(data3, 18);
	bool zen4 = sample->caps & IBS_CAP_ZEN4, sized = sample->caps & IBS_CAP_PAGE_SIZE;
	bool erratum_1293 = has_zen3_errata(source) && (bit(data3, 16) || bit(data3, 21));

	if (!bit(regs[OP_CONTROL], 18))
		return 0;
	/* The kernel zeroes the addresses that it keeps from the unprivileged. */
	return VALID | when(!bit(regs[OP_DATA], 38), HAS_RIP) | when(linear, HAS_LINEAR) |
	       when(physical && regs[OP_PHYSICAL] && (linear || !zen4), HAS_PHYSICAL) |
	       when(physical || !sized, HAS_TLB) | when(!sized, HAS_TLB_HITS) |
	       when(bit(data3, 2) && (physical || !zen4), HAS_REFILL) |
	       when(has_register(sample, IBS_CAP_BRANCH_TARGET, OP_BRANCH_TARGET) &&
			    regs[OP_BRANCH_TARGET],
		    HAS_TARGET) |
	       when(bit(regs[OP_DATA], 37), IS_BRANCH) | when(!bit(data3, 14), IS_CACHED) |
	       when(bit(data3, 0) && bit(data3, 7), IS_LOAD_MISS) | when(!erratum_1293, NO_ERRATUM);
}

/* Only a load fills in data2. Code 0, for no source, is true of any op. */
static void decode_data_source(const struct ibs_source *source, const struct ibs_sample *sample,
			       u32 holding, struct ibs_decoded *decoded)
{
	u64 data2 = sample->registers[OP_DATA2], code = bits(data2, 0, 3);
	const struct data_source *from = &older_sources[code];

	if (sample->caps & IBS_CAP_ZEN4) {
		code |= bits(data2, 6, 2) << 3;
		from = &zen4_sources[code];
	}
	if (!(holding & NO_ERRATUM) || (code && !decoded->field[IBS_LOAD].number))
		return;
	set_number(decoded, IBS_DATA_SRC, code);
	if (holding & IS_CACHED ? !(holding & IS_LOAD_MISS) : code != SOURCE_IO)
		return;
	set_text(decoded, IBS_SOURCE, from->name);
	if (from->has_hit_state && fills_in_hit_state(source))
		set_text(decoded, IBS_HIT_STATE, bit(data2, 5) ? "owned" : "modified");
	if (from->has_node)
		set_number(decoded, IBS_REMOTE_NODE, bit(data2, 4));
}

static void decode_op(const struct ibs_source *source, const struct ibs_sample *sample,
		      struct ibs_decoded *decoded)
{
	u64 control = sample->registers[OP_CONTROL], data3 = sample->registers[OP_DATA3];
	u32 holding = op_conditions(source, sample);

	apply_rules(op_rules, ARRAY_SIZE(op_rules), holding, sample->registers, decoded);
	set_number(decoded, IBS_PERIOD,
		   (bits(control, 20, 7) << 16 | bits(control, 0, 16)) * IBS_PERIOD_UNIT);
	if (!(holding & VALID))
		return;
	decode_data_source(source, sample, holding, decoded);
	if (bits(data3, 22, 4) && bits(data3, 0, 2))
		set_number(decoded, IBS_WIDTH, 1U << (bits(data3, 22, 4) - 1));
	if ((holding & HAS_TLB) && !(holding & HAS_TLB_HITS))
		set_text(decoded, IBS_PAGE_SIZE, page_sizes[bits(data3, 4, 2)]);
}

static u32 fetch_conditions(const struct ibs_source *source, const struct ibs_sample *sample)
{
	u64 control = sample->registers[FETCH_CONTROL];
	bool physical = bit(control, 52), erratum_1238 = has_zen3_errata(source);

	if (!bit(control, 49))
		return 0;
	return VALID | when(physical && sample->registers[FETCH_PHYSICAL], HAS_PHYSICAL) |
	       when(physical || !fetch_status_needs_physical(source), HAS_STATUS) |
	       when(has_register(sample, IBS_CAP_FETCH_EXTENDED, FETCH_EXTENDED) &&
			    bit(control, 55),
		    HAS_REFILL) |
	       when(bit(control, 50), IS_COMPLETE) | when(sample->caps & IBS_CAP_ZEN4, IS_ZEN4) |
	       when(!erratum_1238, NO_ERRATUM);
}

static void decode_fetch(const struct ibs_source *source, const struct ibs_sample *sample,
			 struct ibs_decoded *decoded)
{
	const char *const *sizes = has_zen3_errata(source) ? erratum_1347_page_sizes : page_sizes;
	u64 control = sample->registers[FETCH_CONTROL];

	apply_rules(fetch_rules, ARRAY_SIZE(fetch_rules), fetch_conditions(source, sample),
		    sample->registers, decoded);
	set_number(decoded, IBS_PERIOD, bits(control, 0, 16) * IBS_PERIOD_UNIT);
	set_number(decoded, IBS_FETCH_COUNT, bits(control, 16, 16) * IBS_PERIOD_UNIT);
	if (decoded->field[IBS_PHYS_VALID].number)
		set_text(decoded, IBS_PAGE_SIZE, sizes[bits(control, 53, 2)]);
}

void ibs_decode(const struct ibs_source *source, const struct ibs_sample *sample,
		struct ibs_decoded *decoded)
{
	*decoded = (struct ibs_decoded){};
	if (source->kind == IBS_OP)
		decode_op(source, sample, decoded);
	else
		decode_fetch(source, sample, decoded);
}

/* Erratum 1197. Kernels that know of it drop these themselves. */
bool ibs_is_bogus(const struct ibs_source *source, const struct ibs_sample *sample)
{
	return source->kind == IBS_FETCH && has_zen3_errata(source) &&
	       !sample->registers[FETCH_LINEAR];
}
