// SPDX-License-Identifier: GPL-2.0
/* Kernel addresses as user space sees them: plain or opaque. */
#include <linux/capability.h>
#include <linux/random.h>
#include <linux/siphash.h>
#include <linux/user_namespace.h>

#include "key/address.h"
#include "key/id.h"

/*
 * An opaque id is the address under a Feistel cipher. Unlike a hash, that can
 * be turned back to name it or to filter on it, and needs no table.
 */
#define CIPHER_ROUNDS 4
static siphash_key_t cipher_key __ro_after_init;

u64 lockstat_id_factor __ro_after_init;

void lockstat_address_init(void)
{
	get_random_bytes(&cipher_key, sizeof(cipher_key));
	lockstat_id_factor = get_random_u64() | 1;
}

/* Whether the kernel keeps its addresses from the current task. */
bool lockstat_addresses_hidden(void)
{
	char text[2 * sizeof(void *) + 1];

	if (!ns_capable_noaudit(&init_user_ns, CAP_SYSLOG))
		return true;

	/* kptr_restrict is not exported, but %pK prints zeroes when it says no. */
	snprintf(text, sizeof(text), "%pK", text);
	return !text[strspn(text, "0")];
}

/* Whether some directory could be closed to the current task. */
bool lockstat_paths_hidden(void)
{
	return !ns_capable_noaudit(&init_user_ns, CAP_DAC_READ_SEARCH) &&
	       !ns_capable_noaudit(&init_user_ns, CAP_DAC_OVERRIDE);
}

/* Whether the memory of some process, or a file that it maps, could be closed to the current task. */
bool lockstat_programs_hidden(void)
{
	return lockstat_paths_hidden() || !ns_capable_noaudit(&init_user_ns, CAP_SYS_PTRACE);
}

static u64 cipher(u64 block, bool decrypt)
{
	u32 left = upper_32_bits(block), right = lower_32_bits(block);
	unsigned int i;

	for (i = 0; i < CIPHER_ROUNDS; i++) {
		left ^= siphash_2u32(right, decrypt ? CIPHER_ROUNDS - 1 - i : i, &cipher_key);
		swap(left, right);
	}
	return (u64)right << 32 | left;
}

u64 lockstat_address_export(const struct lockstat_opener *opener, unsigned long address)
{
	return opener->addresses_hidden && address ? cipher(address, false) : address;
}

unsigned long lockstat_address_import(const struct lockstat_opener *opener, u64 id)
{
	return opener->addresses_hidden ? cipher(id, true) : id;
}
