// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/kernel_file.h"
#include "symbols/types.h"
#include "util/proc.h"

/* The kernel's release goes between the two parts. Debian's first is only a pointer to the second. */
static const char *const usual_places[][2] = {
	{ "/boot/System.map-", "" },
	{ "/usr/lib/debug/boot/System.map-", "" },
	{ "/usr/lib/debug/lib/modules/", "/System.map" },
	{ "/lib/modules/", "/System.map" },
	{ "/lib/modules/", "/build/System.map" },
	{ "/usr/lib/debug/boot/vmlinux-", "" },
	{ "/usr/lib/debug/lib/modules/", "/vmlinux" },
	{ "/lib/modules/", "/build/vmlinux" },
};

struct candidate {
	struct symtab *symtab;
	const struct device *device;
	const char *path;
};

static enum symbol_verdict keep_text_start(const struct symbol *symbol, const void *found)
{
	const struct symtab *kept = found;

	if (!strcmp(symbol->name, "_text") || !strcmp(symbol->name, "_stext"))
		return SYMBOL_KEEP;
	/* Not every kernel lists both. */
	if (kept->count == 2 || (kept->count && symbol->address > kept->symbols->address))
		return SYMBOL_STOP;
	return SYMBOL_SKIP;
}

void kallsyms_require(const char *what)
{
	if (!access(PROC_KALLSYMS, R_OK) && !first_line(PROC_KALLSYMS))
		die("cannot %s: %s is empty, as when a container masks it; run on the host", what,
		    PROC_KALLSYMS);
}

/* KASLR moves the kernel as a whole, so one symbol tells how far. Returns whether one did. */
static bool relocate(struct symtab *from_file, const char *path)
{
	const struct symbol *anchor = NULL;
	struct symtab running;

	kallsyms_require(intern_format("use %s", path));
	symtab_read_kallsyms(&running, PROC_KALLSYMS, keep_text_start, &running);
	if (!running.has_addresses)
		die("cannot use %s: %s hides the kernel's address; check kernel.kptr_restrict",
		    path, PROC_KALLSYMS);
	for (size_t i = 0; !anchor && i < running.count; i++) {
		anchor = symtab_named(from_file, running.symbols[i].name);
		if (anchor)
			symtab_relocate(from_file, running.symbols[i].address - anchor->address);
	}
	symtab_free(&running);
	return anchor;
}

/* schedule() is late in the text of every kernel, so it moves with almost any change. */
static void check_same_kernel(const struct symtab *from_file, const struct device *device,
			      const char *path)
{
	const struct symbol *expected = symtab_named(from_file, "schedule");
	struct lockstat_symbol found;

	if (!expected)
		return;
	device_symbol(device, expected->address, false, 0, &found);
	if (found.offset || strcmp(found.name, expected->name) != 0)
		die("%s is not of the running kernel; its names would be wrong", path);
}

void kernel_file_read(struct symtab *symtab, const struct device *device, const char *path,
		      bool is_vmlinux)
{
	if (device_hides_addresses(device))
		die("cannot use %s: kernel addresses are hidden; check kernel.kptr_restrict", path);

	if (is_vmlinux)
		symtab_read_vmlinux(symtab, path);
	else
		symtab_read_kallsyms(symtab, path, NULL, NULL);
	if (!symtab->has_addresses)
		die("%s has no addresses; copy %s as root", path, PROC_KALLSYMS);
	if (!relocate(symtab, path) && is_vmlinux)
		die("%s is not a kernel: it has no symbol _text", path);
	check_same_kernel(symtab, device, path);
}

static void try_candidate(void *context)
{
	const struct candidate *candidate = context;

	kernel_file_read(candidate->symtab, candidate->device, candidate->path,
			 strstr(basename(candidate->path), "vmlinux"));
}

/* The kernel names its own functions. In an image, a linker's mark among them passes for a variable. */
static enum symbol_verdict keep_variable(const struct symbol *symbol, const void *text_end)
{
	const struct symbol *end = text_end;

	if (symbol->is_function ||
	    (end && !symbol_is_zero_based(symbol) && symbol->address < end->address))
		return SYMBOL_SKIP;
	return SYMBOL_KEEP;
}

static bool read_variables(struct symtab *variables, const struct device *device, const char *path)
{
	struct symtab all = {};
	char *failure = attempt(try_candidate, &(struct candidate){ &all, device, path });
	/* Without that function, nothing has shown that it is of this kernel. */
	bool is_usable = !failure && symtab_named(&all, "schedule");

	if (is_usable)
		symtab_select(variables, &all, keep_variable, symtab_named(&all, "_etext"));
	symtab_free(&all);
	free(failure);
	return is_usable;
}

static void add_percpu(const char *name, struct extent in_section, void *context)
{
	struct symtab *symtab = context;

	APPEND(symtab->symbols, symtab->count,
	       (struct symbol){ in_section.start, in_section.size, .is_percpu = true,
				.name = intern(name) });
}

static void read_percpu(struct symtab *symtab, u64 kstat)
{
	const struct symbol *anchor;
	struct types types = {};
	u64 start;

	if (!types_open(&types))
		layout_visit_percpu(types.kernel->btf, add_percpu, symtab);
	types_close(&types);
	anchor = symtab_named(symtab, "kstat");
	if (!anchor) {
		symtab_free(symtab);
		return;
	}
	start = kstat - anchor->address;
	for (size_t i = 0; i < symtab->count; i++)
		symtab->symbols[i].address += start;
	qsort(symtab->symbols, symtab->count, sizeof(*symtab->symbols), compare_leading_u64);
}

const char *kernel_file_find(struct symtab *symtab, const struct device *device)
{
	struct utsname system;

	*symtab = (struct symtab){};
	if (device_hides_addresses(device))
		return NULL;
	uname(&system);
	for (size_t i = 0; i < ARRAY_SIZE(usual_places); i++) {
		const char *path = intern_format("%s%s%s", usual_places[i][0], system.release,
						 usual_places[i][1]);

		if (!access(path, R_OK) && read_variables(symtab, device, path))
			return path;
	}
	read_percpu(symtab, device->info.kstat);
	return NULL;
}
