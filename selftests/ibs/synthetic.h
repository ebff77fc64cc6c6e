/* SPDX-License-Identifier: GPL-2.0 */
/* Synthetic IBS samples: put together from the documented bits, and made by no CPU. */
#ifndef SELFTESTS_IBS_SYNTHETIC_H
#define SELFTESTS_IBS_SYNTHETIC_H

#include "cases.h"

#define AT(first_bit, value) ((value) * (1ULL << (first_bit)))
#define ON(bit) AT(bit, 1)

#define ZEN2 0x1731
#define ZEN3 0x1901
#define ZEN4_CAPS ON(11)

#define CODE 0xffffffff81000010
#define LINEAR 0xffff888000001008
#define PHYSICAL 0x1008

/* Enabled and valid, with a period of 100000. */
#define OP_CTL (6250 | ON(17) | ON(18))
#define FETCH_CTL (6250 | ON(48) | ON(49))
/* Complete, with a physical address. */
#define FETCH (FETCH_CTL | ON(50) | ON(52))
/* With both addresses, and then missing L1 and L2. */
#define LOAD (ON(0) | ON(17) | ON(18))
#define LOAD_MISS (LOAD | ON(7) | ON(20))

#define COUNT_OF(...) (sizeof((unsigned long long[]){ __VA_ARGS__ }) / sizeof(long long))
#define SYNTHETIC(is_fetch, name, signature, caps, expected, ...)                                 \
	{                                                                                         \
		name, is_fetch, signature, caps, COUNT_OF(__VA_ARGS__), { __VA_ARGS__ }, expected \
	}

/* The registers come last, in the kernel's order. */
#define OP_CASE(...) SYNTHETIC(false, __VA_ARGS__)
#define FETCH_CASE(...) SYNTHETIC(true, __VA_ARGS__)
#define HIT_STATE_CASE(signature, state)                                                         \
	OP_CASE("hit state on " #signature, signature, 0, "source=local-cache hit_state=" state, \
		OP_CTL, CODE, 0, 2, LOAD_MISS, LINEAR, PHYSICAL)

static const struct ibs_case synthetic_cases[] = {
	OP_CASE("load that hits", 0, 0,
		"load=1 dc_miss=0 load_miss_lat=- miss_lat_raw=99 width=8 source=-", OP_CTL, CODE,
		0, 0, LOAD | AT(22, 4) | AT(32, 99), LINEAR, PHYSICAL),
	OP_CASE("load from DRAM", 0, 0,
		"load_miss_lat=300 l2_miss=1 source=dram remote_node=1 hit_state=-", OP_CTL, CODE,
		0, 3 | ON(4) | ON(5), LOAD_MISS | AT(32, 300), LINEAR, PHYSICAL),
	OP_CASE("addresses of a load", 0, 0,
		"lin_addr=0xffff888000001008 phys_addr=0x0000000000001008", OP_CTL, CODE, 0, 0,
		LOAD, LINEAR, PHYSICAL),
	OP_CASE("locked load", 0, 0,
		"locked=1 store=1 source=local-cache hit_state=owned open_requests=37", OP_CTL,
		CODE, 0, 2 | ON(5), LOAD_MISS | ON(1) | ON(15) | AT(26, 37), LINEAR, PHYSICAL),
	OP_CASE("remote cache", 0, 0, "data_src=4 source=remote-cache", OP_CTL, CODE, 0, 4,
		LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("no high source bits before Zen 4", ZEN2, 0, "data_src=3", OP_CTL, CODE, 0,
		3 | ON(6), LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("store with leftovers", 0, 0,
		"dc_miss=1 load_miss_lat=- data_src=- source=- lin_addr=- phys_addr=-", OP_CTL,
		CODE, 0, 3, ON(1) | ON(7) | AT(32, 300), LINEAR, PHYSICAL),
	OP_CASE("uncached load", 0, 0, "uncached=1 dc_miss=- l2_miss=- load_miss_lat=- source=io",
		OP_CTL, CODE, 0, 7, LOAD_MISS | ON(14) | AT(32, 900), LINEAR, PHYSICAL),
	OP_CASE("TLB miss", 0, 0, "l1_dtlb_miss=1 l2_dtlb_miss=1 l1_dtlb_1g=1 tlb_refill_lat=80",
		OP_CTL, CODE, 0, 0, LOAD | ON(2) | ON(3) | ON(5) | AT(48, 80), LINEAR, PHYSICAL),
	OP_CASE("TLB hit", 0, 0, "tlb_refill_lat=- misaligned=1 write_combining=1 page_size=-",
		OP_CTL, CODE, 0, 0, LOAD | ON(8) | ON(13) | AT(48, 80), LINEAR, PHYSICAL),
	OP_CASE("hidden physical address", 0, 0, "phys_addr=-", OP_CTL, CODE, 0, 0, LOAD, LINEAR,
		0),
	OP_CASE("mispredicted branch", 0, 0,
		"branch=1 taken=1 mispredicted=1 return=0 fused=1 branch_target=-", OP_CTL, CODE,
		ON(37) | ON(35) | ON(36) | ON(39), 0, 0, LINEAR, PHYSICAL),
	OP_CASE("return with its target", 0, ON(5),
		"return=1 mispredicted=0 branch_target=0x0000000000401000 ibs8=-", OP_CTL, CODE,
		ON(37) | ON(34), 0, 0, LINEAR, PHYSICAL, 0x401000),
	OP_CASE("no branch", 0, ON(5),
		"branch=0 taken=- mispredicted=- return=- branch_target=- microcode=1", OP_CTL,
		CODE, AT(34, 7) | ON(40), 0, 0, LINEAR, PHYSICAL, 0x401000),
	OP_CASE("data4 without a target", 0, ON(10), "branch_target=- ibs7=0x0000000000000001",
		OP_CTL, CODE, ON(37), 0, 0, LINEAR, PHYSICAL, 1),
	OP_CASE("data4 after a target", 0, ON(5) | ON(10),
		"branch_target=0x0000000000401000 ibs8=0x0000000000000001", OP_CTL, CODE, ON(37), 0,
		0, LINEAR, PHYSICAL, 0x401000, 1),
	OP_CASE("invalid rip", 0, ON(7), "rip_invalid=1 rip=- symbol=-", OP_CTL, CODE, ON(38), 0, 0,
		LINEAR, PHYSICAL),
	OP_CASE("long period of ops", 0, ON(6), "period=3245728 cnt_ctl=1",
		OP_CTL | ON(19) | AT(20, 3), CODE, 0, 0, 0, LINEAR, PHYSICAL),
	OP_CASE("invalid op", 0, 0, "valid=0 rip=- load=- tag_to_ret=- data_src=-", ON(17) | 6250,
		CODE, 0, 0, LOAD, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 1", 0, ZEN4_CAPS, "data_src=1 source=local-cache hit_state=modified",
		OP_CTL, CODE, 0, 1, LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 2", 0, ZEN4_CAPS, "data_src=2 source=near-cache hit_state=owned",
		OP_CTL, CODE, 0, 2 | ON(5), LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 3", 0, ZEN4_CAPS, "data_src=3 source=dram remote_node=0", OP_CTL,
		CODE, 0, 3, LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 4", 0, ZEN4_CAPS, "data_src=4 source=- hit_state=-", OP_CTL, CODE, 0,
		4, LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 5", 0, ZEN4_CAPS, "data_src=5 source=far-cache remote_node=-", OP_CTL,
		CODE, 0, 5, LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 6", 0, ZEN4_CAPS, "data_src=6 source=long-latency-memory", OP_CTL,
		CODE, 0, 6, LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 7", 0, ZEN4_CAPS, "data_src=7 source=io", OP_CTL, CODE, 0, 7,
		LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 8", 0, ZEN4_CAPS, "data_src=8 source=extension-memory remote_node=1",
		OP_CTL, CODE, 0, ON(6) | ON(4), LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 source 12", 0, ZEN4_CAPS, "data_src=12 source=peer-memory", OP_CTL, CODE, 0,
		ON(6) | 4, LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("Zen 4 physical address alone", 0, ZEN4_CAPS, "phys_valid=1 phys_addr=-", OP_CTL,
		CODE, 0, 0, ON(0) | ON(18), LINEAR, PHYSICAL),
	OP_CASE("Zen 4 refill without an address", 0, ZEN4_CAPS, "l1_dtlb_miss=1 tlb_refill_lat=-",
		OP_CTL, CODE, 0, 0, ON(0) | ON(2) | AT(48, 80), LINEAR, PHYSICAL),
	OP_CASE("new page size encoding", 0, ZEN4_CAPS | ON(19),
		"page_size=1G l1_dtlb_1g=- l1_dtlb_2m=- l1_dtlb_miss=0", OP_CTL, CODE, 0, 0,
		LOAD | ON(5), LINEAR, PHYSICAL),
	OP_CASE("new page size without an address", 0, ZEN4_CAPS | ON(19),
		"page_size=- l1_dtlb_miss=-", OP_CTL, CODE, 0, 0, ON(0) | ON(2) | ON(4), LINEAR,
		PHYSICAL),
	HIT_STATE_CASE(0x1900, "-"),
	HIT_STATE_CASE(0x190f, "-"),
	HIT_STATE_CASE(0x1910, "modified"),
	HIT_STATE_CASE(0x191f, "modified"),
	HIT_STATE_CASE(0x1920, "-"),
	HIT_STATE_CASE(0x195f, "-"),
	HIT_STATE_CASE(0x1960, "modified"),
	HIT_STATE_CASE(ZEN2, "modified"),
	OP_CASE("erratum 1293, no miss buffer", ZEN3, 0,
		"data_src=- source=- l2_miss=- open_requests=- dc_miss=1", OP_CTL, CODE, 0, 3,
		LOAD_MISS | ON(16), LINEAR, PHYSICAL),
	OP_CASE("erratum 1293, prefetch", ZEN3, 0,
		"prefetch=1 data_src=- l2_miss=- open_requests=-", OP_CTL, CODE, 0, 3,
		LOAD_MISS | ON(21), LINEAR, PHYSICAL),
	OP_CASE("erratum 1293, other loads", ZEN3, 0, "source=dram l2_miss=1", OP_CTL, CODE, 0, 3,
		LOAD_MISS, LINEAR, PHYSICAL),
	OP_CASE("erratum 1293, later model", 0x1910, 0, "source=dram l2_miss=1", OP_CTL, CODE, 0, 3,
		LOAD_MISS | ON(16), LINEAR, PHYSICAL),
	FETCH_CASE("instruction cache miss", 0, 0,
		   "ic_miss=1 l2_miss=1 fetch_lat=250 l3_miss=- op_cache_miss=- ibs3=-",
		   FETCH | ON(51) | ON(58) | AT(32, 250) | ON(61), CODE, PHYSICAL),
	FETCH_CASE("aborted fetch", 0, 0,
		   "fetch_complete=0 l2_miss=- phys_addr=- page_size=- rand_en=1",
		   FETCH_CTL | ON(58) | ON(53) | ON(57), CODE, PHYSICAL),
	FETCH_CASE("extended control", 0, ON(9), "l1_itlb_miss=1 tlb_refill_lat=44 page_size=1G",
		   FETCH | ON(55) | AT(53, 2), CODE, PHYSICAL, 44),
	FETCH_CASE("no extended control", 0, 0, "l1_itlb_miss=1 tlb_refill_lat=- page_size=-",
		   FETCH | ON(55) | AT(53, 3), CODE, PHYSICAL),
	FETCH_CASE("Zen 4 fetch", 0, ZEN4_CAPS, "op_cache_miss=1 l3_miss=0", FETCH | ON(60), CODE,
		   PHYSICAL),
	FETCH_CASE("invalid fetch", 0, 0, "valid=0 rip=- fetch_lat=-", ON(48) | 6250, CODE,
		   PHYSICAL),
	FETCH_CASE("erratum 1238", ZEN3, 0, "ic_miss=-", FETCH | ON(51), CODE, PHYSICAL),
	FETCH_CASE("erratum 1347, 16K", ZEN3, 0, "page_size=16K", FETCH | AT(53, 1), CODE,
		   PHYSICAL),
	FETCH_CASE("erratum 1347, 2M", ZEN3, 0, "page_size=2M", FETCH | AT(53, 2), CODE, PHYSICAL),
	FETCH_CASE("erratum 1347, 1G", ZEN3, 0, "page_size=1G", FETCH | AT(53, 3), CODE, PHYSICAL),
	FETCH_CASE("status needs an address", 0x1a50, 0, "fetch_lat=- ic_miss=- l1_itlb_miss=-",
		   FETCH_CTL | ON(51) | AT(32, 9), CODE, PHYSICAL),
	FETCH_CASE("status needs none", 0x1a44, 0, "fetch_lat=9 ic_miss=1",
		   FETCH_CTL | ON(51) | AT(32, 9), CODE, PHYSICAL),
};

#endif
