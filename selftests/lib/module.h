/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Modules stay loaded from one test to the next, as loading is slow, and are unloaded when the
 * program ends, however its tests did. A program refuses to start if lockstat is loaded already:
 * the tests would destroy its standing capture.
 */
#ifndef SELFTESTS_MODULE_H
#define SELFTESTS_MODULE_H

/*
 * @name is "lockstat", a module of modules/, or a path from selftests/ without its ".ko". One that
 * was loaded from elsewhere or with other @parameters is reloaded.
 */
void module_load(const char *name, const char *parameters);
/* Loads @name afresh. Returns 0 or -errno. */
int module_try_load(const char *name, const char *parameters);
/* Does nothing if @name is not loaded, and waits for its files to be closed if it is. */
void module_unload(const char *name);

static inline void load_modules(const char *lockstat_parameters)
{
	module_load("lockstat", lockstat_parameters);
	module_load("known_waits", "");
}

#endif
