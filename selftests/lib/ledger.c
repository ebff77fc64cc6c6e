// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "ledger.h"
#include "module.h"

#define PARAMETERS "/sys/module/object_holder/parameters/"
#define MAX_ENTRIES 2048
#define MAX_TEXT 1280
#define MAX_LOGGED 8

struct entry {
	unsigned long long address;
	bool is_found;
	char object[MAX_TEXT];
};

struct ledger {
	int count;
	int reuses;
	struct entry entries[MAX_ENTRIES];
};

static struct ledger *ledger;

/* They stay open, for a container that has no /sys. */
static int hold_fd, release_fd, address_fd;

void ledger_open(void)
{
	module_load("lockstat", "");
	module_load("object_holder", "");
	hold_fd = open(PARAMETERS "hold", O_WRONLY | O_CLOEXEC);
	release_fd = open(PARAMETERS "release", O_WRONLY | O_CLOEXEC);
	address_fd = open(PARAMETERS "address", O_RDONLY | O_CLOEXEC);
	ledger = mmap(NULL, sizeof(*ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		      0);
	REQUIRE(hold_fd >= 0 && release_fd >= 0 && address_fd >= 0 && ledger != MAP_FAILED);
}

void ledger_hold(const char *kind, int number)
{
	char request[64];
	int length = snprintf(request, sizeof(request), "%s %d", kind, number);

	REQUIRE(pwrite(hold_fd, request, length, 0) == length);
}

void ledger_expect(const char *format, ...)
{
	struct entry *entry = &ledger->entries[ledger->count++], *earlier = ledger->entries;
	char *object = FORMATTED(format), address[32] = "";

	REQUIRE(ledger->count <= MAX_ENTRIES && strlen(object) < MAX_TEXT);
	REQUIRE(pread(address_fd, address, sizeof(address) - 1, 0) > 0);
	REQUIRE(pwrite(release_fd, "1", 1, 0) == 1);
	entry->address = strtoull(address, NULL, 10);
	strcpy(entry->object, object);
	free(object);
	while (earlier < entry &&
	       (earlier->address != entry->address || !strcmp(earlier->object, entry->object)))
		earlier++;
	ledger->reuses += earlier < entry;
}

static bool is_like(const char *pattern, const char *text)
{
	for (; *pattern && !strchr("*|", *pattern); pattern++, text++) {
		if (*pattern != *text)
			return false;
	}
	if (*pattern != '*')
		return !*text;
	while (!is_like(pattern + 1, text)) {
		if (!*text++)
			return false;
	}
	return true;
}

static bool is_like_any(const char *patterns, const char *text)
{
	const char *more = strchr(patterns, '|');

	return is_like(patterns, text) || (more && is_like_any(more + 1, text));
}

static void tally_row(json_object *row, struct tally *tally)
{
	const char *address = json_object_get_string(json_object_object_get(row, "address"));
	const char *object = json_object_get_string(json_object_object_get(row, "object"));
	unsigned long long lock = strtoull(address ?: "0", NULL, 16);
	int64_t left = json_number(row, "contended");
	bool is_ours = false, is_known = false;

	for (int i = 0; object && *object && i < ledger->count; i++) {
		struct entry *entry = &ledger->entries[i];

		if (entry->address != lock)
			continue;
		is_ours = true;
		is_known |= is_like_any(entry->object, object);
		if (left && !entry->is_found && is_like_any(entry->object, object)) {
			entry->is_found = true;
			tally->right++;
			left--;
		}
	}
	/* The kernel's own work may wait for a spinlock too. */
	if (!is_ours || !left || (is_known && !strcmp(json_text(row, "type"), "spinlock")))
		return;
	if (tally->wrong < MAX_LOGGED)
		fprintf(stderr, "# %d waits too many on %llx: %s\n", (int)left, lock, object);
	tally->wrong += left;
}

struct tally ledger_tally(json_object *result)
{
	json_object *rows = json_at(result, "rows");
	struct tally tally = { .made = ledger->count };
	int logged = 0;

	for (int i = 0; i < ledger->count; i++)
		ledger->entries[i].is_found = false;
	for (size_t i = 0; i < json_object_array_length(rows); i++)
		tally_row(json_object_array_get_idx(rows, i), &tally);
	for (int i = 0; i < ledger->count; i++) {
		const struct entry *entry = &ledger->entries[i];

		if (!entry->is_found && logged++ < MAX_LOGGED)
			fprintf(stderr, "# no wait on %llx: %s\n", entry->address, entry->object);
	}
	fprintf(stderr, "# of %d waits %d got their object (%.1f%%), and %d a wrong one\n",
		tally.made, tally.right, 100.0 * tally.right / (tally.made ?: 1), tally.wrong);
	return tally;
}

int ledger_reuses(void)
{
	return ledger->reuses;
}
