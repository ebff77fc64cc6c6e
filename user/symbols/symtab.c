// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "symbols/symtab.h"
#include "util/proc.h"

/* The kernel's longest name has 512 bytes, and a module's 56. */
#define MAX_KALLSYMS_LINE 1024

/* A table being read. Every address is noted, since any may be where a kept symbol ends. */
struct loader {
	struct symtab *symtab;
	u64 *addresses;
	size_t nr_addresses;
	u64 percpu_start;
	u64 percpu_end;
	const char *sections; /* of a module, whose symbols count from the starts of those */
};

static void load_symbol(struct loader *loader, struct symbol symbol, bool keep)
{
	APPEND(loader->addresses, loader->nr_addresses, symbol.address);
	loader->symtab->has_addresses |= symbol.address != 0;
	if (!strcmp(symbol.name, "__per_cpu_start"))
		loader->percpu_start = symbol.address;
	if (!strcmp(symbol.name, "__per_cpu_end"))
		loader->percpu_end = symbol.address;
	if (keep) {
		symbol.name = intern(symbol.name);
		symbol.module = symbol.module ? intern(symbol.module) : NULL;
		APPEND(loader->symtab->symbols, loader->symtab->count, symbol);
	}
}

/* The last at an address names it, so section markers such as __bss_start go first. */
static int by_address(const void *left, const void *right)
{
	const struct symbol *a = left, *b = right;

	if (a->address != b->address)
		return compare_u64(a->address, b->address);
	return compare_u64(a->size, b->size) ?:
		       compare_u64(strspn(b->name, "_"), strspn(a->name, "_"));
}

static void finish_loading(struct loader *loader)
{
	struct symtab *symtab = loader->symtab;
	size_t next = 0;

	if (!loader->nr_addresses)
		return;
	qsort(loader->addresses, loader->nr_addresses, sizeof(*loader->addresses),
	      compare_leading_u64);
	if (symtab->count)
		qsort(symtab->symbols, symtab->count, sizeof(*symtab->symbols), by_address);
	for (size_t i = 0; i < symtab->count; i++) {
		struct symbol *symbol = &symtab->symbols[i];
		u64 address = symbol->address, gap;

		while (next < loader->nr_addresses && loader->addresses[next] <= address)
			next++;
		gap = next < loader->nr_addresses ? loader->addresses[next] - address : 1;
		if (!symbol->size)
			symbol->size = gap <= MAX_SYMBOL_SIZE ? gap : 1;
		if (symtab->has_addresses)
			symbol->is_percpu =
				symbol_is_zero_based(symbol) ||
				(address >= loader->percpu_start && address < loader->percpu_end);
	}
	free(loader->addresses);
}

/* "ADDRESS TYPE NAME", and then "[MODULE]" if it is in one. */
static bool parse_kallsyms_line(char *line, struct symbol *symbol)
{
	const char *blanks = " \t\r\n";
	char *rest, *type;

	*symbol = (struct symbol){ .address = strtoull(line, &rest, 16) };
	if (rest == line)
		return false;
	type = strtok_r(rest, blanks, &rest);
	if (!type || type[1])
		return false;
	symbol->name = strtok_r(NULL, blanks, &rest);
	symbol->module = strchr(rest, '[') ? strtok_r(NULL, blanks, &rest) : NULL;
	symbol->is_function = strchr("tTwW", *type);
	/* With addresses hidden, being absolute is all that marks a zero-based symbol. */
	symbol->is_percpu = *type == 'A';
	return symbol->name;
}

void symtab_read_kallsyms(struct symtab *symtab, const char *path, symbol_judge *judge,
			  const void *argument)
{
	struct loader loader = { .symtab = symtab };
	enum symbol_verdict verdict = SYMBOL_KEEP;
	char buffer[MAX_KALLSYMS_LINE];
	FILE *file = fopen(path, "re");
	bool past_text = false;
	struct symbol symbol;

	*symtab = (struct symtab){};
	if (!file)
		die("cannot read %s: %s", path, strerror(errno));
	for (size_t number = 1; verdict != SYMBOL_STOP && fgets(buffer, sizeof(buffer), file);
	     number++) {
		char *line = buffer + (strncmp(buffer, "\xef\xbb\xbf", 3) ? 0 : 3);

		if (*line && !line[strspn(line, " \t\r\n")])
			continue;
		if (!parse_kallsyms_line(line, &symbol))
			die("%s, line %zu: not 'ADDRESS TYPE NAME' as in %s", path, number,
			    PROC_KALLSYMS);
		/* 7.3 lists some data as text, tasklist_lock for one. Init code is long gone. */
		past_text |= !strcmp(symbol.name, "_etext");
		if (past_text && !symbol.module)
			symbol.is_function = false;
		if (judge)
			verdict = judge(&symbol, argument);
		load_symbol(&loader, symbol, verdict == SYMBOL_KEEP);
	}
	if (ferror(file))
		die("cannot read %s: %s", path, strerror(errno));
	fclose(file);
	finish_loading(&loader);
}

/* Where the kernel has put a section of a module's variables; 0 for any other, or if it will not say. */
static u64 section_address(const struct loader *loader, Elf *elf, size_t index)
{
	GElf_Shdr header;
	const char *name;
	size_t names;

	if (!gelf_getshdr(elf_getscn(elf, index), &header) || !(header.sh_flags & SHF_WRITE) ||
	    elf_getshdrstrndx(elf, &names))
		return 0;
	name = elf_strptr(elf, names, header.sh_name) ?: "";
	/* That memory was given up after the load. */
	if (!strncmp(name, ".init", strlen(".init")))
		return 0;
	return strtoull(first_line(intern_format("%s/%s", loader->sections, name)) ?: "", NULL, 16);
}

static void load_elf_symbols(struct loader *loader, Elf *elf, Elf_Data *data, size_t strings)
{
	GElf_Sym entry;

	for (int i = 0; gelf_getsym(data, i, &entry); i++) {
		int type = GELF_ST_TYPE(entry.st_info);
		struct symbol symbol = {
			.address = entry.st_value,
			.size = entry.st_size,
			.is_function = type == STT_FUNC,
			.name = elf_strptr(elf, strings, entry.st_name),
		};

		/* Absolute symbols below the kernel are constants, and not per-CPU data. */
		if (entry.st_shndx == SHN_ABS && symbol_is_zero_based(&symbol))
			continue;
		if (loader->sections) {
			u64 start = symbol.size ? section_address(loader, elf, entry.st_shndx) : 0;

			if (!start)
				continue;
			symbol.address += start;
		}
		/* On arm64, "$x" and "$d" mark where code and data begin. */
		if (symbol.name && *symbol.name && (*symbol.name != '$' || type != STT_NOTYPE) &&
		    entry.st_shndx != SHN_UNDEF && type <= STT_FUNC)
			load_symbol(loader, symbol, true);
	}
}

static void load_elf(struct loader *loader, Elf *elf, u32 section_type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	*loader->symtab = (struct symtab){};
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type == section_type)
			load_elf_symbols(loader, elf, elf_getdata(section, NULL), header.sh_link);
	}
	finish_loading(loader);
}

void symtab_read_elf(struct symtab *symtab, struct Elf *elf, u32 section_type)
{
	load_elf(&(struct loader){ .symtab = symtab }, elf, section_type);
}

void symtab_read_module(struct symtab *symtab, struct Elf *elf, const char *sections)
{
	load_elf(&(struct loader){ .symtab = symtab, .sections = sections }, elf, SHT_SYMTAB);
}

void symtab_read_vmlinux(struct symtab *symtab, const char *path)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	Elf *elf;

	if (fd < 0)
		die("cannot read %s: %s", path, strerror(errno));
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) != ELF_K_ELF)
		die("%s is not an ELF file; --vmlinux takes the uncompressed kernel", path);
	symtab_read_elf(symtab, elf, SHT_SYMTAB);
	elf_end(elf);
	close(fd);
	if (!symtab->count)
		die("%s has no symbols; use the one in the kernel's debug package", path);
}

void symtab_select(struct symtab *selected, const struct symtab *from, symbol_judge *judge,
		   const void *argument)
{
	for (size_t i = 0; i < from->count; i++) {
		if (judge(&from->symbols[i], argument) == SYMBOL_KEEP)
			APPEND(selected->symbols, selected->count, from->symbols[i]);
	}
}

void symtab_free(struct symtab *symtab)
{
	free(symtab->symbols);
	*symtab = (struct symtab){};
}

void symtab_relocate(struct symtab *symtab, u64 offset)
{
	size_t kept = 0;

	if (!offset)
		return;
	for (size_t i = 0; i < symtab->count; i++) {
		struct symbol symbol = symtab->symbols[i];

		if (!symbol_is_zero_based(&symbol))
			symbol.address += offset;
		if (!symbol.module)
			symtab->symbols[kept++] = symbol;
	}
	symtab->count = kept;
}

const struct symbol *symtab_at(const struct symtab *symtab, u64 address)
{
	size_t low = 0, high = symtab->count;
	const struct symbol *symbol;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (symtab->symbols[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low)
		return NULL;
	symbol = &symtab->symbols[low - 1];
	return address - symbol->address < symbol->size ? symbol : NULL;
}

const struct symbol *symtab_named(const struct symtab *symtab, const char *name)
{
	for (size_t i = 0; i < symtab->count; i++) {
		if (!strcmp(symtab->symbols[i].name, name))
			return &symtab->symbols[i];
	}
	return NULL;
}
