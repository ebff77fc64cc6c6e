// SPDX-License-Identifier: GPL-2.0
#include <string.h>
#include <unistd.h>

#include "arch/arch.h"
#include "unwind/walk.h"

#define THREAD_ID 1
#define MAX_READS 1024

struct walker {
	struct walk *walk;
	const char *stack;
	bool has_left_copy;
	/* libdwfl does not tell where it found a return address, but it reads that through us. */
	u32 reads[MAX_READS];
	size_t nr_reads;
};

static int find_no_debug_file(Dwfl_Module *module, void **user_data, const char *name,
			      Dwarf_Addr base, const char *path, const char *link,
			      GElf_Word checksum, char **found)
{
	(void)module, (void)user_data, (void)name, (void)base;
	(void)path, (void)link, (void)checksum, (void)found;
	return -1;
}

static pid_t next_thread(Dwfl *session, void *walker, void **thread)
{
	(void)session;
	if (*thread)
		return 0;
	*thread = walker;
	return THREAD_ID;
}

/* Older versions of libdw take a signed return address for the address itself. */
static u64 word_at(const struct walker *walker, u64 offset)
{
	u64 word;

	memcpy(&word, walker->stack + offset, sizeof(word));
	return code_address(word);
}

static bool read_word(Dwfl *session, Dwarf_Addr address, Dwarf_Word *word, void *context)
{
	struct walker *walker = context;
	const struct lockstat_sample *sample = walker->walk->sample;
	u64 offset = address - sample->sp;

	(void)session;
	if (offset >= sample->stack_length || sample->stack_length - offset < sizeof(*word)) {
		walker->has_left_copy |= address >= sample->sp;
		return false;
	}
	/* This also ends an expression that loops over the stack. */
	if (walker->nr_reads == MAX_READS)
		return false;
	walker->reads[walker->nr_reads++] = offset;
	*word = word_at(walker, offset);
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	const struct lockstat_sample *sample = ((struct walker *)context)->walk->sample;
	Dwarf_Word registers[LOCKSTAT_SAMPLE_REGISTERS];

	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		registers[i] = code_address(sample->registers[i]);
	dwfl_thread_state_register_pc(thread, sample->ip);
	return dwfl_thread_state_registers(thread, 0,
					   min_u64(sample->nr_registers, ARRAY_SIZE(registers)),
					   registers);
}

static int slot_of(const struct walker *walker, u64 address, int after)
{
	for (size_t i = 0; i < walker->nr_reads; i++) {
		if ((int)walker->reads[i] > after && word_at(walker, walker->reads[i]) == address)
			return (int)walker->reads[i];
	}
	return NO_SLOT;
}

static const struct loaded *loaded_at(const struct walk *walk, u64 address)
{
	for (size_t i = 0; i < walk->sample->nr_mappings; i++) {
		const struct lockstat_mapping *mapping = &walk->sample->mappings[i];

		if (address >= mapping->start && address < mapping->end && walk->loaded[i].image)
			return &walk->loaded[i];
	}
	return NULL;
}

static void add_first_step(struct walk *walk)
{
	const struct loaded *loaded = loaded_at(walk, walk->sample->ip);

	walk->steps[walk->depth++] = (struct step){
		.image = loaded ? loaded->image : NULL,
		.address = walk->sample->ip - (loaded ? loaded->bias : 0),
		/* A system call may be the last instruction of its function. */
		.is_return = walk->sample->occasion != LOCKSTAT_AT_KERNEL_LOCK,
		.slot = NO_SLOT,
	};
}

static int add_step(Dwfl_Frame *frame, void *context)
{
	struct walker *walker = context;
	struct walk *walk = walker->walk;
	const struct loaded *loaded;
	bool is_interrupted, is_in_register;
	Dwarf_Addr address;
	int slot;

	if (!walk->depth) {
		add_first_step(walk);
		return DWARF_CB_OK;
	}
	if (!dwfl_frame_pc(frame, &address, &is_interrupted))
		return DWARF_CB_ABORT;
	loaded = loaded_at(walk, address);
	/* Each frame lies above the last, so the walk cannot go round. */
	slot = slot_of(walker, address, walk->steps[walk->depth - 1].slot);
	is_in_register = walk->depth == 1 && address == link_register(walk->sample->registers);
	if (!loaded || (slot == NO_SLOT && !is_in_register)) {
		walk->is_broken = true;
		return DWARF_CB_ABORT;
	}
	walk->steps[walk->depth++] =
		(struct step){ loaded->image, address - loaded->bias, !is_interrupted, slot };
	return walk->depth < ARRAY_SIZE(walk->steps) ? DWARF_CB_OK : DWARF_CB_ABORT;
}

static void report_images(Dwfl *session, const struct walk *walk)
{
	for (size_t i = 0; i < walk->sample->nr_mappings; i++) {
		const struct loaded *loaded = &walk->loaded[i];
		int fd = loaded->image ? dup(loaded->image->fd) : -1;
		bool is_repeat = false;

		for (const struct loaded *other = walk->loaded; other < loaded; other++)
			is_repeat |= other->image == loaded->image && other->bias == loaded->bias;
		if (fd >= 0 &&
		    (is_repeat || !dwfl_report_elf(session, "", "", fd, loaded->bias, true)))
			close(fd);
	}
	dwfl_report_end(session, NULL, NULL);
}

static const Dwfl_Callbacks file_callbacks = { .find_debuginfo = find_no_debug_file };
static const Dwfl_Thread_Callbacks thread_callbacks = {
	.next_thread = next_thread,
	.memory_read = read_word,
	.set_initial_registers = set_registers,
};

void walk_stack(struct walk *walk, const void *stack)
{
	struct walker walker = { .walk = walk, .stack = stack };
	Dwfl *session = must(dwfl_begin(&file_callbacks));

	report_images(session, walk);
	if (!dwfl_attach_state(session, NULL, THREAD_ID, &thread_callbacks, &walker) ||
	    dwfl_getthread_frames(session, THREAD_ID, add_step, &walker) < 0)
		walk->is_broken |= !walker.has_left_copy;
	if (!walk->depth)
		add_first_step(walk);
	dwfl_end(session);
}
