/* SPDX-License-Identifier: GPL-2.0 */
/* The names of modules' variables, from their files, for a kernel that keeps none. */
#ifndef SYMBOLS_MODULE_FILES_H
#define SYMBOLS_MODULE_FILES_H

#include "symbols/symtab.h"

#define MODULE_DIRECTORY "/sys/module"

/* A zeroed one is ready for use. */
struct module_files {
	void *modules;
	char *index; /* modules.dep */
	bool is_closed;
};

/* Those of the module as it is loaded now. It is empty if no file of that very build is installed. */
const struct symtab *module_variables(struct module_files *files, const char *name);
/* Of every module, adds those that @judge keeps. */
void module_variables_select(struct module_files *files, struct symtab *selected,
			     symbol_judge *judge, const void *argument);
/* Reads those of the modules that are loaded now, and never another. */
void module_files_preload(struct module_files *files);
void module_files_free(struct module_files *files);

/* Lists MODULE_DIRECTORY, and returns the count. The caller frees the array. */
size_t module_directories(const char ***names);
/* Each load of a module makes a new directory in sysfs. Returns 0 if it is not loaded. */
u64 module_load_id(const char *name);

#endif /* SYMBOLS_MODULE_FILES_H */
