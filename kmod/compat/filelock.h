/* SPDX-License-Identifier: GPL-2.0 */
/* struct file_lock has had a header of its own since 6.3. The build's questions need it too. */
#include <linux/fs.h>
#if __has_include(<linux/filelock.h>)
#include <linux/filelock.h>
#endif
