#include "perf/micro/counter.h"

#include <linux/perf_event.h>
#include <math.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

Counter counter_open(Event event) {
    if (event == EVENT_NONE) return (Counter){-1};
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = event == EVENT_CACHE_MISSES ? PERF_TYPE_HARDWARE : PERF_TYPE_SOFTWARE,
        .config = event == EVENT_CACHE_MISSES ? PERF_COUNT_HW_CACHE_MISSES : PERF_COUNT_SW_PAGE_FAULTS,
        .disabled = 1,
        .exclude_kernel = 1,
        .exclude_hv = 1,
    };
    const int this_thread = 0, any_cpu = -1, no_group = -1;
    long file =
        syscall(SYS_perf_event_open, &attributes, this_thread, any_cpu, no_group, PERF_FLAG_FD_CLOEXEC);
    return (Counter){(int)file};
}

void counter_start(Counter counter) {
    if (counter.file >= 0) ioctl(counter.file, PERF_EVENT_IOC_ENABLE, 0);
}

double counter_close(Counter counter) {
    if (counter.file < 0) return NAN;
    uint64_t count = 0;
    ssize_t bytes = read(counter.file, &count, sizeof count);
    close(counter.file);
    return bytes == sizeof count ? (double)count : NAN;
}
