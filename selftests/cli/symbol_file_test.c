// SPDX-License-Identifier: GPL-2.0
/* --kallsyms and --vmlinux, with files made for a kernel that was linked at another address. */
#include "lib/harness.h"
#include "lib/mount.h"
#include "lib/scene.h"
#include "vmlinux.h"

FIXTURE(symbol_file)
{
	struct scene scene;
	/* Where the scene's semaphore is in those files; 0 if the kernel hides its addresses. */
	unsigned long long linked_lock;
};

FIXTURE_SETUP(symbol_file)
{
	scene_start(&self->scene);
	if (kernel_symbol("_stext"))
		self->linked_lock = linked(self->scene.semaphore_address);
	mount_privately("tmpfs", "/tmp", "tmpfs", NULL);
}

FIXTURE_TEARDOWN(symbol_file)
{
	scene_stop(&self->scene);
}

static int64_t waits_named_from(struct scene *scene, const char *option)
{
	struct reader *reader = reader_begin("--json -a -l %s", option);

	scene_play(scene);
	return rows_waits(reader_json(reader_end(reader)), "symbol=lock_from_file");
}

TEST_F(symbol_file, kallsyms)
{
	if (!self->linked_lock)
		SKIP(return, "kallsyms needs the kernel's addresses");
	text_write("/tmp/symbols", "%llx T _stext\n%llx d lock_from_file\n", LINKED_TEXT,
		   self->linked_lock);
	EXPECT_EQ(ALICE_SEMAPHORE, waits_named_from(&self->scene, "--kallsyms /tmp/symbols"));
}

TEST_F(symbol_file, vmlinux)
{
	if (!self->linked_lock)
		SKIP(return, "vmlinux needs the kernel's addresses");
	write_vmlinux("/tmp/vmlinux", self->linked_lock);
	EXPECT_EQ(ALICE_SEMAPHORE, waits_named_from(&self->scene, "--vmlinux /tmp/vmlinux"));
}

TEST_F(symbol_file, wrong_files_are_refused)
{
	if (!self->linked_lock)
		SKIP(return, "wrong_files needs the kernel's addresses");
	text_write("/tmp/other", "%llx T _stext\n%llx T schedule\n", LINKED_TEXT, LINKED_TEXT + 1);
	EXPECT_TRUE(reader_refused(reader_run("--kallsyms /tmp/other"), EXIT_FAILURE,
				   "not of the running kernel"));
	EXPECT_TRUE(reader_refused(reader_run("--vmlinux /tmp/other"), EXIT_FAILURE,
				   "not an ELF file"));
	EXPECT_TRUE(reader_refused(reader_run("--vmlinux /tmp/none"), EXIT_FAILURE,
				   "cannot read /tmp/none"));
}

TEST_HARNESS_MAIN
