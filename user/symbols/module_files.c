// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "symbols/module_files.h"
#include "util/proc.h"

/* A note's three numbers and "GNU". */
#define NOTE_HEAD 16
#define MAX_BUILD_ID 64

struct module {
	const char *name;
	u64 load_id;
	struct symtab variables;
};

u64 module_load_id(const char *name)
{
	struct stat status;

	return stat(intern_format(MODULE_DIRECTORY "/%s", name), &status) ? 0 : status.st_ino;
}

size_t module_directories(const char ***names)
{
	DIR *directory = opendir(MODULE_DIRECTORY);
	struct dirent *entry;
	size_t count = 0;

	*names = NULL;
	if (!directory)
		return 0;
	while ((entry = readdir(directory)))
		APPEND(*names, count, intern(entry->d_name));
	closedir(directory);
	return count;
}

/* A file's name may have hyphens for the module's underscores. */
static bool is_file_of(const char *file, const char *name)
{
	while (*name && (*file == *name || (*file == '-' && *name == '_')))
		file++, name++;
	return !*name && !strncmp(file, ".ko", strlen(".ko"));
}

/* Each line of the index begins with a path and a colon. Returns -1 if there is no such file. */
static int open_file(struct module_files *files, const char *name)
{
	const char *directory;
	struct utsname system;

	uname(&system);
	directory = intern_format("/lib/modules/%s", system.release);
	files->index = files->index ?: read_whole(intern_format("%s/modules.dep", directory));
	for (const char *line = files->index; line && *line; line = strchrnul(line, '\n')) {
		int length = (int)strcspn(line += *line == '\n', ":\n");
		const char *slash = memrchr(line, '/', length);

		if (is_file_of(slash ? slash + 1 : line, name))
			return open(intern_format("%s/%.*s", *line == '/' ? "" : directory, length,
						  line),
				    O_RDONLY | O_CLOEXEC);
	}
	return -1;
}

/* An upgrade may have replaced the file since the module was loaded. */
static bool is_loaded_build(Elf *elf, const char *name)
{
	int fd = open(intern_format(MODULE_DIRECTORY "/%s/notes/.note.gnu.build-id", name),
		      O_RDONLY | O_CLOEXEC);
	char note[NOTE_HEAD + MAX_BUILD_ID];
	ssize_t length = read(fd, note, sizeof(note)) - NOTE_HEAD;
	const void *id;

	close(fd);
	return length > 0 && dwelf_elf_gnu_build_id(elf, &id) == length &&
	       !memcmp(id, note + NOTE_HEAD, length);
}

static void read_variables(struct module_files *files, struct module *module)
{
	int fd = open_file(files, module->name);
	Elf *elf;

	if (fd < 0)
		return;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf_kind(elf) == ELF_K_ELF && is_loaded_build(elf, module->name))
		symtab_read_module(&module->variables, elf,
				   intern_format(MODULE_DIRECTORY "/%s/sections", module->name));
	elf_end(elf);
	close(fd);
	for (size_t i = 0; i < module->variables.count; i++)
		module->variables.symbols[i].module = intern_format("[%s]", module->name);
}

const struct symtab *module_variables(struct module_files *files, const char *name)
{
	const struct module key = { .name = intern(name) };
	struct module *module =
		tree_get(&files->modules, &key, sizeof(key), compare_leading_pointer);
	u64 load_id = module_load_id(name);

	if (module->load_id != load_id) {
		module->load_id = load_id;
		symtab_free(&module->variables);
		if (!files->is_closed)
			read_variables(files, module);
	}
	return &module->variables;
}

void module_variables_select(struct module_files *files, struct symtab *selected,
			     symbol_judge *judge, const void *argument)
{
	const char **names;
	size_t count = module_directories(&names);

	for (size_t i = 0; i < count; i++) {
		/* What is built in has a directory too. */
		if (module_load_id(intern_format("%s/sections", names[i])))
			symtab_select(selected, module_variables(files, names[i]), judge, argument);
	}
	free(names);
}

static enum symbol_verdict keep_none(const struct symbol *symbol, const void *unused)
{
	(void)symbol;
	(void)unused;
	return SYMBOL_SKIP;
}

void module_files_preload(struct module_files *files)
{
	module_variables_select(files, &(struct symtab){}, keep_none, NULL);
	free(files->index);
	files->index = NULL;
	files->is_closed = true;
}

static void free_module(void *module)
{
	symtab_free(&((struct module *)module)->variables);
	free(module);
}

void module_files_free(struct module_files *files)
{
	tdestroy(files->modules, free_module);
	free(files->index);
}
