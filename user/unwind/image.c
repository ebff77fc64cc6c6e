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
#define FUTEX_SIZE 4

static void *images;

/* libdwfl asks a second time, for the part that dwz has taken out. libdw finds that by itself. */
static int find_debug_file(Dwfl_Module *module, void **user_data, const char *name, Dwarf_Addr base,
			   const char *path, const char *link, GElf_Word checksum, char **found)
{
	struct image *image = *user_data;
	char *root;
	int fd;

	(void)module, (void)name, (void)base, (void)path, (void)link, (void)checksum, (void)found;
	if (image->has_sought_debug_file)
		return -1;
	image->has_sought_debug_file = true;
	fd = debug_file_open(image->elf, "", image->path);
	if (fd >= 0 || image->pid <= 0)
		return fd;
	root = format_string("/proc/%d/root", image->pid);
	fd = debug_file_open(image->elf, root, image->path);
	free(root);
	return fd;
}

static const Dwfl_Callbacks callbacks = { .find_debuginfo = find_debug_file };

static void close_image(struct image *image)
{
	if (!image->session)
		return;
	dwfl_end(image->session);
	close(image->fd);
	image->session = NULL;
	image->has_sought_debug_file = false;
}

static void forget_spots(struct image *image)
{
	tdestroy(image->spots, free);
	image->spots = NULL;
	image->nr_spots = 0;
}

static const char *path_of(const char *link)
{
	char path[PATH_MAX];
	ssize_t length = readlink(link, path, sizeof(path)), ending = strlen(DELETED);

	if (length > ending && !memcmp(path + length - ending, DELETED, ending))
		length -= ending;
	return intern_format("%.*s", length > 0 ? (int)length : 0, path);
}

/* It is there even in a program that was stripped. */
static bool has_go_section(Elf *elf)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) && (section = elf_nextscn(elf, section))) {
		const char *name = gelf_getshdr(section, &header) ?
					   elf_strptr(elf, names, header.sh_name) :
					   NULL;

		if (name && (strstr(name, ".gopclntab") || !strcmp(name, ".go.buildinfo")))
			return true;
	}
	return false;
}

static bool load(struct image *image, int path_fd)
{
	char *link = format_string("/proc/self/fd/%d", path_fd);
	Dwarf_Addr bias;
	void **user_data;
	int copy;

	image->path = image->path ?: path_of(link);
	image->fd = open_regular(link, 0);
	if (image->fd < 0)
		return false;
	image->session = must(dwfl_begin(&callbacks));
	copy = dup(image->fd);
	image->module = dwfl_report_elf(image->session, "", "", copy, 0, true);
	if (!image->module) {
		close(copy);
		close_image(image);
		return false;
	}
	dwfl_report_end(image->session, NULL, NULL);
	dwfl_module_info(image->module, &user_data, NULL, NULL, NULL, NULL, NULL, NULL);
	*user_data = image;
	image->elf = dwfl_module_getelf(image->module, &bias);
	image->is_go = has_go_section(image->elf);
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

/* dwarf_getscopes() stops at the innermost inlined function, which is often a library's wrapper. */
static void move_to_outermost_call(Dwarf_Die *unit, Dwarf_Addr address, const char **file,
				   int *line)
{
	Dwarf_Die *scopes = NULL, *parents = NULL;
	int count = dwarf_getscopes(unit, address, &scopes) > 0 ?
			    dwarf_getscopes_die(scopes, &parents) :
			    0;
	Dwarf_Word file_number, line_number;
	Dwarf_Files *files;

	for (int i = 0; i < count && dwarf_tag(&parents[i]) != DW_TAG_subprogram; i++) {
		if (number_of(&parents[i], DW_AT_call_file, &file_number) &&
		    number_of(&parents[i], DW_AT_call_line, &line_number) &&
		    !dwarf_getsrcfiles(unit, &files, NULL)) {
			*file = dwarf_filesrc(files, file_number, NULL, NULL);
			*line = (int)line_number;
		}
	}
	free(parents);
	free(scopes);
}

static void find_line(struct image *image, struct spot *spot)
{
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(image->module, &bias);
	const char *file;
	Dwarf_Line *entry;
	Dwarf_Die unit;
	int line;

	spot->has_line = true;
	if (!dwarf || !find_unit(dwarf, spot->address - bias, &unit))
		return;
	entry = dwarf_getsrc_die(&unit, spot->address - bias);
	if (!entry || dwarf_lineno(entry, &line))
		return;
	file = dwarf_linesrc(entry, NULL, NULL);
	move_to_outermost_call(&unit, spot->address - bias, &file, &line);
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
