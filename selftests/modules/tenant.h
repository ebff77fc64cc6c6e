/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The body of two modules that differ only in their names, so that one which is loaded after the
 * other has its locks and functions at the same addresses. OWN() gives a name the module's prefix.
 *
 * With init_waits=N its init function makes N waits on OWN(init_lock). Writing N to "waits" makes
 * N on OWN(lock), from OWN(take). A write to "keyed" makes one on OWN(keyed_lock).
 */
#ifndef TENANT_H
#define TENANT_H

#include <linux/module.h>
#include <linux/semaphore.h>
#include <linux/stringify.h>

/* A timeout of zero on a taken semaphore is a wait that needs no holder. */
#define TIME_OUT(lock) (down_timeout(&(lock), 0) == -ETIME ? 0 : -EIO)
#define LOCK OWN(lock)
#define INIT_LOCK OWN(init_lock)
#define KEYED_LOCK OWN(keyed_lock)

static struct semaphore LOCK = __SEMAPHORE_INITIALIZER(LOCK, 0);
static struct semaphore INIT_LOCK = __SEMAPHORE_INITIALIZER(INIT_LOCK, 0);

/* An empty class key has this lock's address, and as a local symbol is the one the kernel finds. */
extern struct semaphore KEYED_LOCK;
struct semaphore KEYED_LOCK = __SEMAPHORE_INITIALIZER(KEYED_LOCK, 0);
asm(".set __key.99, " __stringify(KEYED_LOCK) "; .size __key.99, 0");

static unsigned int init_waits;
module_param(init_waits, uint, 0);
static unsigned long lock_address, code_address;
module_param(lock_address, ulong, 0400);
module_param(code_address, ulong, 0400);

static noinline __noclone int OWN(take)(void)
{
	return TIME_OUT(LOCK);
}

static int set_keyed(const char *text, const struct kernel_param *parameter)
{
	return TIME_OUT(KEYED_LOCK);
}

static int set_waits(const char *text, const struct kernel_param *parameter)
{
	unsigned int count;
	int error = kstrtouint(text, 0, &count);

	while (!error && count--)
		error = OWN(take)();
	return error;
}

static const struct kernel_param_ops waits_ops = { .set = set_waits };
static const struct kernel_param_ops keyed_ops = { .set = set_keyed };
module_param_cb(waits, &waits_ops, NULL, 0200);
module_param_cb(keyed, &keyed_ops, NULL, 0200);

/* Apart from the init function, whose second name is init_module. */
static noinline __noclone int __init OWN(take_at_init)(void)
{
	return TIME_OUT(INIT_LOCK);
}

static int __init tenant_init(void)
{
	int error = 0;

	lock_address = (unsigned long)&LOCK;
	code_address = (unsigned long)OWN(take);
	while (!error && init_waits--)
		error = OWN(take_at_init)();
	return error;
}

static void __exit tenant_exit(void)
{
}

module_init(tenant_init);
module_exit(tenant_exit);
MODULE_DESCRIPTION("Waits in a module whose addresses another will have, for lockstat's selftests");
MODULE_LICENSE("GPL");

#endif /* TENANT_H */
