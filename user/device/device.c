// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "device/device.h"
#include "util/proc.h"

#define MISMATCH "the lockstat module and this reader do not match"
#define MISMATCH_CURE "build both from one release and reload the module"
#define MEMORY_LIMIT "/sys/module/lockstat/parameters/max_memory_mb"
#define MEMORY_WAIT_SECONDS 10
#define SHORTAGE_TRIES 10
#define SHORTAGE_PAUSE_US 100000

static bool kernel_is_locked_down(void)
{
	return strstr(first_line("/sys/kernel/security/lockdown") ?: "", "[confidentiality]");
}

static __noreturn void fail_to_open(int error)
{
	bool absent = error == ENOENT || error == ENODEV || error == ENXIO;
	bool refused = error == EACCES || error == EPERM;

	if (absent && !access("/sys/module/lockstat", F_OK))
		die("the module is loaded, but %s is missing; in a container, pass the device in",
		    LOCKSTAT_DEVICE);
	if (absent)
		die("the lockstat module is not loaded; run 'modprobe lockstat' or 'insmod lockstat.ko'");
	if (refused && kernel_is_locked_down())
		die("no permission to open %s: the kernel is in confidentiality lockdown; %s",
		    LOCKSTAT_DEVICE, "boot with lockdown=integrity");
	if (refused)
		die("no permission to open %s; run as root, or with %s", LOCKSTAT_DEVICE,
		    "access to the device and CAP_PERFMON or CAP_SYS_ADMIN");
	die("cannot open %s: %s", LOCKSTAT_DEVICE, strerror(error));
}

/* What an errno means, and for which request; 0 stands for any. */
static const struct {
	int error;
	const char *explanation;
	unsigned long request;
} explanations[] = {
	{ ESRCH, "a task given to -p or --tid has exited", LOCKSTAT_IOC_CONFIGURE },
	{ ERANGE, "a size or a CPU is past the module's limit; check -M, --max-stack and -C",
	  LOCKSTAT_IOC_CONFIGURE },
	{ EDQUOT, "over the memory limit; try a smaller -M, end a capture, or raise " MEMORY_LIMIT,
	  LOCKSTAT_IOC_CONFIGURE },
	{ EDQUOT, "over the memory limit; end another reader or capture, or raise " MEMORY_LIMIT,
	  0 },
	{ EOPNOTSUPP, "this kernel does not support that view or filter", LOCKSTAT_IOC_CONFIGURE },
	{ ENOENT, "the cgroup hierarchy has just been unmounted; try again",
	  LOCKSTAT_IOC_CONFIGURE },
	{ EBUSY, "too many captures are running; end one ('fuser " LOCKSTAT_DEVICE "' lists them)",
	  LOCKSTAT_IOC_START },
	{ ENODEV, "ftrace can hook no lock function; check kernel.ftrace_enabled",
	  LOCKSTAT_IOC_START },
	{ EXDEV,
	  "the standing capture's tasks are those of the first pid namespace; add -d SECONDS",
	  LOCKSTAT_IOC_SNAPSHOT },
	{ ENODATA, "no capture has been started; run '" PROGRAM " start'", 0 },
	{ ENOMEM, "the machine is short of memory; free some, or try a smaller -M",
	  LOCKSTAT_IOC_CONFIGURE },
	{ ENOMEM, "the machine is short of memory; free some and try again", 0 },
	{ ENOTTY, MISMATCH "; " MISMATCH_CURE, 0 },
	{ E2BIG, MISMATCH "; " MISMATCH_CURE, 0 },
};

static const char *explain(unsigned long request, int error)
{
	for (size_t i = 0; i < ARRAY_SIZE(explanations); i++) {
		if (explanations[i].error == error &&
		    (!explanations[i].request || explanations[i].request == request))
			return explanations[i].explanation;
	}
	return strerror(error);
}

static void call(const struct device *device, unsigned long request, void *argument,
		 const char *purpose)
{
	if (TEMP_FAILURE_RETRY(ioctl(device->fd, request, argument)) < 0)
		die("cannot %s: %s", purpose, explain(request, errno));
}

void device_refresh_info(struct device *device)
{
	device->info = (struct lockstat_info){ .size = sizeof(device->info) };
	call(device, LOCKSTAT_IOC_INFO, &device->info, "use " LOCKSTAT_DEVICE);
}

static void open_file(struct device *device)
{
	device->fd = open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC);
	if (device->fd < 0)
		fail_to_open(errno);
}

void device_open(struct device *device)
{
	const struct lockstat_info *info = &device->info;

	*device = (struct device){};
	open_file(device);
	device_refresh_info(device);
	if (info->abi != LOCKSTAT_ABI)
		die(MISMATCH " (interface versions %u and %u); " MISMATCH_CURE, info->abi,
		    LOCKSTAT_ABI);
}

void device_close(struct device *device)
{
	if (device->fd >= 0)
		close(device->fd);
	device->fd = -1;
}

void device_check_permission(void)
{
	struct device device = { .fd = open(LOCKSTAT_DEVICE, O_RDWR | O_CLOEXEC) };

	if (device.fd < 0 && (errno == EACCES || errno == EPERM))
		fail_to_open(errno);
	device_close(&device);
}

static bool try_control(const struct device *device, unsigned long request)
{
	struct lockstat_control control = { .size = sizeof(control) };

	return TEMP_FAILURE_RETRY(ioctl(device->fd, request, &control)) >= 0;
}

void device_park(struct device *device)
{
	if (try_control(device, LOCKSTAT_IOC_PARK))
		device_close(device);
}

bool device_try_unpark(const struct device *device)
{
	return try_control(device, LOCKSTAT_IOC_UNPARK);
}

void device_unpark(struct device *device)
{
	if (device->fd >= 0)
		return;
	open_file(device);
	if (!device_try_unpark(device))
		die("the lockstat module has been reloaded");
}

static u64 wanted_attributes(const struct device *device)
{
	return device->info.attributes & (RECORD_ATTRIBUTES | device->user_attributes);
}

const char *device_programs_obstacle(const struct device *device)
{
	if (!(device->info.config_flags & LOCKSTAT_CONFIG_USER_LOCKS))
		return "the module is older than this reader; " MISMATCH_CURE;
	if (device->info.flags & LOCKSTAT_INFO_PROGRAMS_HIDDEN)
		return "they take root, or CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH";
	return NULL;
}

int device_open_unwinder(const struct device *device)
{
	struct lockstat_unwinder request = { .size = sizeof(request) };

	return TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_UNWINDER, &request)) ? -1 :
											request.fd;
}

bool device_try_configure(const struct device *device, struct lockstat_config *config)
{
	config->size = sizeof(*config);
	config->attributes = wanted_attributes(device);
	config->hierarchy = device->hierarchy;
	return TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_CONFIGURE, config)) >= 0;
}

void device_configure(const struct device *device, struct lockstat_config *config)
{
	if (!device_try_configure(device, config))
		die("cannot set up the capture: %s", explain(LOCKSTAT_IOC_CONFIGURE, errno));
}

bool device_try_start(const struct device *device)
{
	return try_control(device, LOCKSTAT_IOC_START);
}

void device_control(const struct device *device, unsigned long request,
		    enum lockstat_capture_id capture)
{
	struct lockstat_control control = { .size = sizeof(control), .capture = capture };
	const char *purpose = "reset the capture";

	if (request != LOCKSTAT_IOC_RESET)
		purpose = request == LOCKSTAT_IOC_START ? "start the capture" : "stop the capture";
	call(device, request, &control, purpose);
}

void device_status(const struct device *device, enum lockstat_capture_id capture,
		   struct lockstat_status *status)
{
	*status = (struct lockstat_status){ .size = sizeof(*status), .capture = capture };
	call(device, LOCKSTAT_IOC_STATUS, status, "query the capture");
}

static bool map_records(const struct device *device, const struct lockstat_records *layout,
			const struct lockstat_attributes *attributes, struct records *records)
{
	struct records mapped = { *layout, .attributes = *attributes };

	if (!records_map(&mapped, device->fd))
		return false;
	*records = mapped;
	return true;
}

/* Returns whether a step that has failed is worth another try, after a pause. */
static bool outwait_shortage(int *tries)
{
	if (errno != ENOMEM || ++*tries == SHORTAGE_TRIES)
		return false;
	usleep(SHORTAGE_PAUSE_US);
	return true;
}

/* The table may have been emptied for it, so to go on without it would lose those waits unseen. */
static void map_snapshot(const struct device *device, const struct lockstat_snapshot *snapshot,
			 struct records *records)
{
	for (int tries = 0;
	     !map_records(device, &snapshot->rows, &snapshot->attributes, records);) {
		if (!outwait_shortage(&tries))
			die("cannot map %s: %s", LOCKSTAT_DEVICE, strerror(errno));
	}
}

static bool take_snapshot(const struct device *device, struct lockstat_snapshot *snapshot)
{
	snapshot->size = sizeof(*snapshot);
	snapshot->attributes.wanted = wanted_attributes(device);
	return TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_SNAPSHOT, snapshot)) >= 0;
}

bool device_try_snapshot(const struct device *device, struct lockstat_snapshot *snapshot,
			 struct records *records)
{
	if (!take_snapshot(device, snapshot))
		return false;
	if (!(snapshot->flags & LOCKSTAT_SNAPSHOT_CLEAR))
		return map_records(device, &snapshot->rows, &snapshot->attributes, records);
	map_snapshot(device, snapshot, records);
	return true;
}

/* A private capture ends with this process, so it is worth a wait. A failed request keeps it. */
void device_snapshot(const struct device *device, struct lockstat_snapshot *snapshot,
		     struct records *records)
{
	int waited = 0;

	while (!take_snapshot(device, snapshot)) {
		if (errno != ENOMEM || snapshot->capture != LOCKSTAT_CAPTURE_PRIVATE)
			die("cannot read the capture: %s", explain(LOCKSTAT_IOC_SNAPSHOT, errno));
		if (waited == MEMORY_WAIT_SECONDS)
			die("cannot read the capture: the machine is still short of memory; %s",
			    "a smaller -M needs less");
		if (!waited++)
			note("too little memory is free to read the capture; keeping it for %d seconds",
			     MEMORY_WAIT_SECONDS);
		sleep(1);
	}
	map_snapshot(device, snapshot, records);
}

int device_waiters(const struct device *device, u32 flags, struct records *records)
{
	struct lockstat_waiters request = {
		.size = sizeof(request),
		.flags = flags | (device->lists_user_stacks ? LOCKSTAT_WAITERS_USER_STACKS : 0),
		.attributes.wanted = wanted_attributes(device),
		.hierarchy = device->hierarchy,
		.user_types = device->user_types,
	};

	*records = (struct records){};
	if (TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_WAITERS, &request)) >= 0 &&
	    map_records(device, &request.waiters, &request.attributes, records))
		return 0;
	if (errno != ENOMEM && errno != EDQUOT)
		die("cannot list the open waits: %s", device_waiters_failure(errno));
	return errno;
}

int device_waiting_threads(const struct device *device, u32 flags, struct id_list *threads)
{
	struct records records;
	int error = device_waiters(device, flags, &records);

	*threads = (struct id_list){};
	for (size_t i = 0; i < records.layout.count; i++) {
		const struct lockstat_waiter *record = records_at(&records, i);

		APPEND(threads->ids, threads->count, record->wait.thread.id);
	}
	records_unmap(&records);
	ids_sort(threads);
	return error;
}

const char *device_waiters_failure(int error)
{
	return explain(LOCKSTAT_IOC_WAITERS, error);
}

void device_symbol(const struct device *device, u64 address, bool is_return_address, u32 generation,
		   struct lockstat_symbol *symbol)
{
	*symbol = (struct lockstat_symbol){
		.size = sizeof(*symbol),
		.address = address,
		.return_address = is_return_address,
		.generation = generation,
	};
	for (int tries = 0;
	     TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_SYMBOL, symbol)) < 0;) {
		if (!outwait_shortage(&tries))
			die("cannot name an address: %s", explain(LOCKSTAT_IOC_SYMBOL, errno));
	}
}

static bool ask_for_object(const struct device *device, struct lockstat_object *object)
{
	if (TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_OBJECT, object)) >= 0)
		return true;
	if (errno != ENOENT && errno != ENODATA)
		die("cannot describe an object: %s", explain(LOCKSTAT_IOC_OBJECT, errno));
	return false;
}

bool device_object(const struct device *device, u64 id, u64 cgroup, struct lockstat_object *object)
{
	*object = (struct lockstat_object){ .size = sizeof(*object), .id = id, .cgroup = cgroup };
	return ask_for_object(device, object);
}

bool device_next_filesystem(const struct device *device, u64 *cursor,
			    struct lockstat_object *object)
{
	*object = (struct lockstat_object){ .size = sizeof(*object), .cursor = *cursor };
	if (!ask_for_object(device, object))
		return false;
	*cursor = object->cursor;
	return true;
}

bool device_hierarchy(const struct device *device, u32 from, struct lockstat_hierarchy *hierarchy)
{
	*hierarchy = (struct lockstat_hierarchy){ .size = sizeof(*hierarchy), .id = from };
	if (!device_tells_hierarchies(device))
		return false;
	if (TEMP_FAILURE_RETRY(ioctl(device->fd, LOCKSTAT_IOC_HIERARCHY, hierarchy)) >= 0)
		return true;
	if (errno != ENOENT)
		die("cannot list the cgroup hierarchies: %s",
		    explain(LOCKSTAT_IOC_HIERARCHY, errno));
	return false;
}

struct lockstat_table_config status_table(const struct lockstat_status *status, u32 number)
{
	if (number < LOCKSTAT_MAX_TABLES)
		return status->tables[number];
	if (number < MAX_TABLES)
		return status->more_tables[number - LOCKSTAT_MAX_TABLES];
	return (struct lockstat_table_config){};
}
