// SPDX-License-Identifier: GPL-2.0
/*
 * Each change of the modules begins a generation, and leaves a record of every
 * piece of memory that it touched, with the symbols that were there. What an
 * address meant at some generation is in the first later record that covers it.
 * If there is none, it still means the same.
 */
#include <linux/module.h>
#include <linux/sizes.h>

#include "arch/generation.h"
#include "base/memory.h"
#include "compat/compat.h"
#include "dev/departed.h"

/* Past this the oldest records are dropped, and their addresses have no name. */
#define MAX_BYTES SZ_2M
#define FIRST_GENERATION 1

struct past_symbol {
	u32 offset; /* from the record's start */
	u32 name : 31; /* where it is among the names */
	u32 empty : 1;
};

struct record {
	struct list_head node;
	unsigned long start;
	size_t size;
	size_t named_size; /* without CONFIG_KALLSYMS_ALL, the symbols end with the code */
	u32 ended; /* the first generation for which it does not hold */
	u32 nr_symbols;
	size_t bytes; /* of the record itself */
	char module[MODULE_NAME_LEN];
	struct past_symbol symbols[]; /* and then their names */
};

static DEFINE_MUTEX(records_lock); /* all that follows, and changes to lockstat_generations */
static LIST_HEAD(records); /* oldest first */
static size_t all_bytes;
static u32 present = FIRST_GENERATION;
/* For each page, the last generation whose record is missing. */
static struct lockstat_generations forgotten;

static char *names_of(struct record *record)
{
	return (char *)&record->symbols[record->nr_symbols];
}

/* Returns NULL unless the kernel would name some of @region by this symbol. */
static const char *symbol_in(const struct mod_kallsyms *table, unsigned int index,
			     const struct module_region *region)
{
	const Elf_Sym *symbol = &table->symtab[index];
	const char *name = table->strtab + symbol->st_name;

	if (symbol->st_shndx == SHN_UNDEF || symbol->st_value - region->start >= region->size)
		return NULL;
	/* Without lockdep a lock's class key is only a second name for the next object. */
	if (!strncmp(name, "__key.", 6))
		return NULL;
	/* The assembler's own labels begin so. */
	return *name && *name != '$' && strncmp(name, ".L", 2) ? name : NULL;
}

/* With no @table, it says only that whatever lay there is gone. */
static struct record *make_record(const struct mod_kallsyms *table,
				  const struct module_region *region)
{
	unsigned int total = table ? table->num_symtab : 0, count = 0, i;
	size_t bytes = sizeof(struct record), used = 0, offset;
	struct record *record;
	const char *name;

	for (i = 0; i < total; i++) {
		name = symbol_in(table, i, region);
		count += !!name;
		bytes += name ? sizeof(struct past_symbol) + strlen(name) + 1 : 0;
	}
	record = bytes <= MAX_BYTES ? lockstat_alloc(bytes) : NULL;
	if (!record)
		return NULL;

	record->start = region->start;
	record->size = region->size;
	record->named_size = IS_ENABLED(CONFIG_KALLSYMS_ALL) ? region->size : 0;
	record->bytes = bytes;
	record->nr_symbols = count;
	for (i = 0, count = 0; i < total; i++) {
		name = symbol_in(table, i, region);
		if (!name)
			continue;
		offset = table->symtab[i].st_value - region->start;
		record->named_size =
			max_t(size_t, record->named_size, offset + table->symtab[i].st_size);
		record->symbols[count++] = (struct past_symbol){
			.offset = offset,
			.name = used,
			.empty = !table->symtab[i].st_size,
		};
		memcpy(names_of(record) + used, name, strlen(name) + 1);
		used += strlen(name) + 1;
	}
	return record;
}

static void drop_oldest(void)
{
	struct record *record = list_first_entry(&records, struct record, node);

	lockstat_generations_raise(&forgotten, record->start, record->size, record->ended);
	WRITE_ONCE(all_bytes, all_bytes - record->bytes);
	list_del(&record->node);
	lockstat_free(record);
}

static void note_change(struct module *module, const struct module_region *region, bool leaves)
{
	/* Only the loader changes the pointer, and it is our caller. */
	const struct mod_kallsyms *table = rcu_dereference_protected(module->kallsyms, true);
	struct record *record = make_record(leaves ? table : NULL, region);

	mutex_lock(&records_lock);
	lockstat_generations_raise(&lockstat_generations, region->start, region->size, ++present);
	if (record) {
		record->ended = present;
		strscpy(record->module, module->name, sizeof(record->module));
		list_add_tail(&record->node, &records);
		WRITE_ONCE(all_bytes, all_bytes + record->bytes);
	} else {
		lockstat_generations_raise(&forgotten, region->start, region->size, present);
	}
	while (all_bytes > MAX_BYTES)
		drop_oldest();
	mutex_unlock(&records_lock);
}

/* A module is told of before any of its code runs, and again when that is over. */
static int on_module_change(struct notifier_block *block, unsigned long state, void *module)
{
	struct module_region region;
	unsigned int i;

	for (i = 0; module_get_region(module, i, &region); i++)
		if (region.size && (state != MODULE_STATE_LIVE || region.for_init))
			note_change(module, &region, state != MODULE_STATE_COMING);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module_change };

/* A mark that the linker has left is empty, and has the address of the next object. */
static bool is_closer(const struct past_symbol *a, const struct past_symbol *b)
{
	return a->offset == b->offset ? b->empty && !a->empty : a->offset > b->offset;
}

static void name_from(struct record *record, unsigned long address, struct lockstat_symbol *symbol)
{
	const struct past_symbol *past, *best = NULL;
	size_t offset = address - record->start;

	for (past = record->symbols; past < record->symbols + record->nr_symbols; past++)
		if (past->offset <= offset && (!best || is_closer(past, best)))
			best = past;
	if (!best || offset >= record->named_size)
		return;

	symbol->offset = offset - best->offset;
	strscpy(symbol->name, names_of(record) + best->name, sizeof(symbol->name));
	strscpy(symbol->module, record->module, sizeof(symbol->module));
}

static struct record *find_record(unsigned long address, u64 generation)
{
	struct record *record;

	list_for_each_entry(record, &records, node)
		if (record->ended > generation && address - record->start < record->size)
			return record;
	return NULL;
}

/**
 * lockstat_departed_name() - name an address as it was
 * @address: the address
 * @generation: that a wait had, in which the address was met
 * @symbol: has no name; gets the one that the address had, if that is known
 *
 * Return: false if nothing has changed there since, up to this moment.
 */
bool lockstat_departed_name(unsigned long address, u64 generation, struct lockstat_symbol *symbol)
{
	struct record *record = NULL;
	bool unknown = false;

	mutex_lock(&records_lock);
	if (lockstat_generation(address) > generation) {
		unknown = lockstat_generations_get(&forgotten, address) > generation;
		record = unknown ? NULL : find_record(address, generation);
	}
	if (record)
		name_from(record, address, symbol);
	mutex_unlock(&records_lock);
	return unknown || record;
}

size_t lockstat_departed_bytes(void)
{
	return sizeof(lockstat_generations) + sizeof(forgotten) + LOCKSTAT_IMAGE_BYTES +
	       READ_ONCE(all_bytes);
}

int lockstat_departed_init(void)
{
	lockstat_generations_raise(&lockstat_generations, 0, LOCKSTAT_GENERATION_PAGES * PAGE_SIZE,
				   FIRST_GENERATION);
	return register_module_notifier(&module_notifier);
}

void lockstat_departed_exit(void)
{
	unregister_module_notifier(&module_notifier);
	while (!list_empty(&records))
		drop_oldest();
}
