// SPDX-License-Identifier: GPL-2.0
#include "tenant.h"

#include "facts.h"
#include "module.h"
#include "parameter.h"

static char *parameter_path(const char *module, const char *name)
{
	char *path;

	REQUIRE(asprintf(&path, PARAMETER("%s", "%s"), module, name) > 0);
	return path;
}

struct place tenant_stay(const char *module, const char *parameters, int waits)
{
	/* Only the next load frees the last tenant's place, so every second one gets it. */
	if (kernel_has("frees_modules_late")) {
		module_load(module, "");
		module_unload(module);
	}
	module_load(module, parameters);
	text_write(parameter_path(module, "waits"), "%d", waits);
	return (struct place){ parameter_number(parameter_path(module, "lock_address")),
			       parameter_number(parameter_path(module, "code_address")) };
}
