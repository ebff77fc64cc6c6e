// SPDX-License-Identifier: GPL-2.0
#include <dwarf.h>
#include <limits.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "unwind/debug_file.h"
#include "unwind/image.h"

#define DELETED " (deleted)"
#define MAX_SPOTS 16384
#define MAX_NESTING 64
#define FUTEX_SIZE 4

static void *images;

static const char *path_of(int fd)
{
	char path[PATH_MAX], *link = format_string("/proc/self/fd/%d", fd);
	ssize_t length = readlink(link, path, sizeof(path)), ending = strlen(DELETED);

	free(link);
	if (length > ending && !memcmp(path + length - ending, DELETED, ending))
		length -= ending;
	return intern_format("%.*s", length > 0 ? (int)length : 0, path);
}

/* Of @dwarf its supplement, and of none the debug file. */
static int open_under(const struct image *image, Dwarf *dwarf, const char *root)
{
	return dwarf ? debug_supplement_open(dwarf, root, image->dwarf_path) :
		       debug_file_open(image->elf, root, image->path);
}

static int open_under_either_root(const struct image *image, Dwarf *dwarf)
{
	int fd = open_under(image, dwarf, "");
	char *root;

	if (fd >= 0 || image->pid <= 0)
		return fd;
	root = format_string("/proc/%d/root", image->pid);
	fd = open_under(image, dwarf, root);
	free(root);
	return fd;
}

static int find_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	struct image *image = *user_data;
	Dwarf_Addr bias;
	int fd;

	(void)name, (void)base, (void)path, (void)link, (void)checksum, (void)found;
	/* If it has its DWARF already, it asks for the supplement, which find_dwarf() sees to. */
	dwfl_module_info(module, NULL, NULL, NULL, &bias, NULL, NULL, NULL);
	fd = bias == (Dwarf_Addr)-1 ? open_under_either_root(image, NULL) : -1;
	if (fd >= 0)
		image->dwarf_path = path_of(fd);
	return fd;
}

static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };

static void close_image(struct image *image)
{
	if (!image->session)
		return;
	dwfl_end(image->session);
	dwarf_end(image->supplement);
	elf_end(image->supplement_file);
	close(image->fd);
	image->session = NULL;
	image->has_sought_dwarf = false;
	image->dwarf = image->supplement = NULL;
	image->supplement_file = NULL;
}

static void forget_spots(struct image *image)
{
	tdestroy(image->spots, free);
	image->spots = NULL;
	image->nr_spots = 0;
}

static bool has_section_like(Elf *elf, const char *part)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    strstr(elf_strptr(elf, names, header.sh_name) ?: "", part))
			return true;
	}
	return false;
}

/* libdwfl would also unpack a compressed file, whatever its size, and relocate an object file. */
static bool is_program(int fd)
{
	Elf *elf = elf_from_fd(dup(fd));
	GElf_Ehdr header;
	bool is_linked = elf && gelf_getehdr(elf, &header) &&
			 (header.e_type == ET_EXEC || header.e_type == ET_DYN);

	elf_end(elf);
	return is_linked;
}

static bool load(struct image *image, int path_fd)
{
	Dwarf_Addr bias;
	void **user_data;
	int copy;

	image->path = image->path ?: path_of(path_fd);
	image->dwarf_path = image->path;
	image->fd = open_regular(format_string("/proc/self/fd/%d", path_fd), 0);
	if (image->fd < 0)
		return false;
	image->session = must(dwfl_begin(&callbacks));
	copy = dup(image->fd);
	image->module =
		is_program(copy) ? dwfl_report_elf(image->session, "", "", copy, 0, true) : NULL;
	if (!image->module) {
		close(copy);
		close_image(image);
		return false;
	}
	dwfl_report_end(image->session, NULL, NULL);
	dwfl_module_info(image->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = image;
	image->elf = dwfl_module_getelf(image->module, &bias);
	/* One is there even in a program that was stripped. */
	image->is_go = has_section_like(image->elf, ".gopclntab") ||
		       has_section_like(image->elf, ".go.buildinfo");
	return true;
}

struct image *image_open(const struct lockstat_mapping *mapping, int pid)
{
	const struct image key = { .file = mapping->file };
	struct image *image = tree_get(&images, &key, sizeof(key), compare_leading_u64);
	struct stat status;
	u64 id;

	if (fstat(mapping->fd, &status))
		return NULL;
	id = mapping->file + status.st_size + status.st_mtim.tv_sec * NSEC_PER_SEC +
	     status.st_mtim.tv_nsec;
	if (id != image->id) {
		close_image(image);
		forget_spots(image);
		*image = (struct image){ .file = mapping->file, .id = id };
	}
	image->pid = pid;
	return image->session || load(image, mapping->fd) ? image : NULL;
}

static void close_node(const void *node, VISIT visit, int depth)
{
	(void)depth;
	if (visit == postorder || visit == leaf)
		close_image(*(struct image *const *)node);
}

void images_close(void)
{
	twalk(images, close_node);
}

bool image_bias(const struct image *image, const struct lockstat_mapping *mapping, u64 *bias)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_X) ||
		    mapping->offset >= segment.p_offset + segment.p_filesz ||
		    segment.p_offset >= mapping->offset + (mapping->end - mapping->start))
			continue;
		*bias = (mapping->start - mapping->offset) - (segment.p_vaddr - segment.p_offset);
		return true;
	}
	return false;
}

/* libdwfl also offers a label that merely comes before the address. */
static void find_function(struct image *image, struct spot *spot)
{
	GElf_Off offset;
	GElf_Sym symbol;
	const char *name = dwfl_module_addrinfo(image->module, spot->address, &offset, &symbol,
						NULL, NULL, NULL);

	if (!name || !*name || offset >= symbol.st_size)
		return;
	spot->function = intern(name);
	spot->offset = offset;
}

static bool needs_supplement(Elf *elf)
{
	return has_section_like(elf, "debugaltlink") || has_section_like(elf, "debug_sup");
}

/* Left without the supplement, libdw would open whichever path the file gives, a device's too. */
static void find_dwarf(struct image *image)
{
	Dwarf *dwarf = dwfl_module_getdwarf(image->module, &image->dwarf_bias);

	image->has_sought_dwarf = true;
	if (dwarf && needs_supplement(dwarf_getelf(dwarf))) {
		image->supplement_file = elf_from_fd(open_under_either_root(image, dwarf));
		if (!image->supplement_file || needs_supplement(image->supplement_file))
			return;
		image->supplement = dwarf_begin_elf(image->supplement_file, DWARF_C_READ, NULL);
		if (!image->supplement)
			return;
		dwarf_setalt(dwarf, image->supplement);
	}
	image->dwarf = dwarf;
}

/* Clang leaves out the index by address, and older versions of libdw do not manage without. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *unit)
{
	Dwarf_Off offset = 0, next;
	size_t header;

	if (dwarf_addrdie(dwarf, address, unit))
		return true;
	for (; !dwarf_nextcu(dwarf, offset, &next, &header, NULL, NULL, NULL); offset = next) {
		if (dwarf_offdie(dwarf, offset + header, unit) && dwarf_haspc(unit, address) > 0)
			return true;
	}
	return false;
}

static bool number_of(Dwarf_Die *die, unsigned int name, Dwarf_Word *number)
{
	Dwarf_Attribute attribute;

	return !dwarf_formudata(dwarf_attr(die, name, &attribute), number);
}

/*
 * Finds the outermost. dwarf_getscopes() stops at the innermost, which is often a library's wrapper,
 * and older versions fail if that was optimized at link time.
 */
static bool find_inlined_call(Dwarf_Die *scope, Dwarf_Addr address, int nesting, Dwarf_Die *call)
{
	Dwarf_Die child;

	if (nesting == MAX_NESTING)
		return false;
	for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
		if (dwarf_tag(&child) != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0)
			continue;
		*call = child;
		if (dwarf_tag(call) == DW_TAG_inlined_subroutine ||
		    find_inlined_call(&child, address, nesting + 1, call))
			return true;
	}
	return false;
}

static void move_to_outermost_call(Dwarf_Die *unit, Dwarf_Addr address, const char **file,
				   int *line)
{
	Dwarf_Word file_number, line_number;
	Dwarf_Files *files;
	Dwarf_Die call;

	if (find_inlined_call(unit, address, 0, &call) &&
	    number_of(&call, DW_AT_call_file, &file_number) &&
	    number_of(&call, DW_AT_call_line, &line_number) &&
	    !dwarf_getsrcfiles(unit, &files, NULL)) {
		*file = dwarf_filesrc(files, file_number, NULL, NULL);
		*line = (int)line_number;
	}
}

static void find_line(struct image *image, struct spot *spot)
{
	Dwarf_Addr address;
	const char *file;
	Dwarf_Line *entry;
	Dwarf_Die unit;
	int line;

	spot->has_line = true;
	if (!image->has_sought_dwarf)
		find_dwarf(image);
	address = spot->address - image->dwarf_bias;
	if (!image->dwarf || !find_unit(image->dwarf, address, &unit))
		return;
	entry = dwarf_getsrc_die(&unit, address);
	if (!entry || dwarf_lineno(entry, &line))
		return;
	file = dwarf_linesrc(entry, NULL, NULL);
	move_to_outermost_call(&unit, address, &file, &line);
	if (!file || line <= 0)
		return;
	spot->file = intern(file);
	spot->line = line;
}

const struct spot *image_spot(struct image *image, u64 address, bool with_line)
{
	const struct spot key = { .address = address };
	struct spot *spot = tree_find(&image->spots, &key, compare_leading_u64);

	if (!spot) {
		if (++image->nr_spots == MAX_SPOTS)
			forget_spots(image);
		spot = tree_get(&image->spots, &key, sizeof(key), compare_leading_u64);
		find_function(image, spot);
	}
	if (with_line && !spot->has_line)
		find_line(image, spot);
	return spot;
}

/* Returns its name, or NULL unless it is defined here, and of that @type. */
static const char *symbol_at(struct image *image, int index, int type, GElf_Sym *symbol)
{
	GElf_Addr address;
	GElf_Word section;
	const char *name = dwfl_module_getsym_info(image->module, index, symbol, &address, &section,
						   NULL, NULL);

	if (!name || !*name || GELF_ST_TYPE(symbol->st_info) != type || section == SHN_UNDEF)
		return NULL;
	symbol->st_value = address;
	return name;
}

void image_neighbours(struct image *image, u64 address, const char **before, const char **after)
{
	u64 lower = 0, upper = ~0ULL;
	GElf_Sym symbol;

	*before = *after = NULL;
	for (int i = dwfl_module_getsymtab(image->module); i-- > 0;) {
		const char *name = symbol_at(image, i, STT_FUNC, &symbol);

		if (name && symbol.st_value <= address && symbol.st_value > lower) {
			lower = symbol.st_value;
			*before = name;
		} else if (name && symbol.st_value > address && symbol.st_value < upper) {
			upper = symbol.st_value;
			*after = name;
		}
	}
}

static bool is_writable(const struct image *image, u64 address)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(image->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz)
			return segment.p_flags & PF_W;
	}
	return false;
}

void image_visit_variables(struct image *image, variable_visitor *visit, void *context)
{
	GElf_Sym symbol;

	for (int i = dwfl_module_getsymtab(image->module); i-- > 0;) {
		const char *name = symbol_at(image, i, STT_OBJECT, &symbol);

		if (name && symbol.st_size >= FUTEX_SIZE && is_writable(image, symbol.st_value))
			visit(symbol.st_value, symbol.st_size, name, context);
	}
}
