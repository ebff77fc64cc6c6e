// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <kselftest.h>

#include "module.h"
#include "require.h"

#define MAX_MODULES 8

struct module {
	char name[64];
	char source[64];
	char parameters[192];
	bool loaded;
};

/* In memory shared with the process that the harness forks for each test. */
static struct module *modules;

static pid_t harness_pid;

static struct module *module_entry(const char *name)
{
	struct module *module = modules;

	name = basename(name);
	while (module->name[0] && strcmp(module->name, name)) {
		module++;
		REQUIRE(module < modules + MAX_MODULES);
	}
	if (!module->name[0])
		snprintf(module->name, sizeof(module->name), "%s", name);
	return module;
}

static bool try_unload(struct module *module)
{
	if (module->loaded && syscall(SYS_delete_module, module->name, O_NONBLOCK)) {
		REQUIRE(errno == EWOULDBLOCK);
		return false;
	}
	module->loaded = false;
	return true;
}

void module_unload(const char *name)
{
	WAIT_UNTIL(try_unload(module_entry(name)));
}

static const char *module_directory(const char *name)
{
	if (strchr(name, '/'))
		return ".";
	return strcmp(name, "lockstat") ? "modules" : "..";
}

int module_try_load(const char *name, const char *parameters)
{
	struct module *module = module_entry(name);
	char path[PATH_MAX];
	int fd, error;

	module_unload(name);
	snprintf(path, sizeof(path), "%s/%s.ko", module_directory(name), name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	REQUIRE(fd >= 0);
	error = syscall(SYS_finit_module, fd, parameters, 0) ? -errno : 0;
	close(fd);
	snprintf(module->parameters, sizeof(module->parameters), "%s", parameters);
	snprintf(module->source, sizeof(module->source), "%s", name);
	module->loaded = !error;
	return error;
}

void module_load(const char *name, const char *parameters)
{
	struct module *module = module_entry(name);

	if (module->loaded && !strcmp(module->source, name) &&
	    !strcmp(module->parameters, parameters))
		return;
	errno = -module_try_load(name, parameters);
	REQUIRE(module->loaded);
}

static void __attribute__((constructor)) modules_init(void)
{
	if (geteuid())
		ksft_exit_skip("the selftests must run as root\n");
	if (!access("/sys/module/lockstat", F_OK))
		ksft_exit_skip("lockstat is in use: run rmmod lockstat first\n");

	modules = mmap(NULL, MAX_MODULES * sizeof(*modules), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	REQUIRE(modules != MAP_FAILED);
	harness_pid = getpid();
}

static void __attribute__((destructor)) modules_exit(void)
{
	if (getpid() != harness_pid)
		return;
	/* What a failed test left running may never let go of a module. */
	alarm(120);
	for (int i = MAX_MODULES - 1; i >= 0; i--)
		WAIT_UNTIL(try_unload(&modules[i]));
}
