#include "report/cmd/calibration_tables.h"

#include "report/base/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void print_curve(const char *name, const struct curve *curve, bool is_map)
{
    const struct curve_point *last = &curve->points[curve->count - 1];
    /* A map that takes no longer as it grows moves nothing. */
    bool moves_data = !is_map || last->ns > 8 * curve->points[0].ns;
    printf("  %-24s%10s%12s%12s\n", name, show_time(curve->points[0].ns).text,
           show_rate(moves_data ? (double)last->bytes / last->ns : 0).text,
           show_bytes(last->bytes).text);
}

static void print_curves(const struct device_calibration *device)
{
    printf("  %-24s%10s%12s%12s\n", "Transfer", "Latency", "Bandwidth", "at");
    for (enum transfer_type transfer_type = 0; transfer_type < TRANSFER_TYPE_COUNT; transfer_type++)
        print_curve(transfer_type_name(transfer_type), &device->curves[transfer_type],
                    transfer_type == TRANSFER_MAP_PAGEABLE || transfer_type == TRANSFER_MAP_PINNED);
    for (enum extra_curve extra = 0; extra < EXTRA_UNBLOCK_WRITE_PAGEABLE; extra++)
        if (device->extras[extra].count)
            print_curve(extra_curve_name(extra), &device->extras[extra],
                        extra >= EXTRA_MAP_WRITE_PAGEABLE);
    printf("  Pinning memory takes %s for each MiB.\n", show_time(device->pin_ns_per_mib).text);
}

static void print_unblocking(const struct device_calibration *device)
{
    const struct curve *sizes = &device->extras[EXTRA_UNBLOCK_WRITE_PAGEABLE];
    printf("\n  %-16s", "Not blocking in");
    for (size_t i = 0; i < sizes->count; i++)
        printf("%11s", show_bytes(sizes->points[i].bytes).text);
    for (enum extra_curve extra = EXTRA_UNBLOCK_WRITE_PAGEABLE; extra < EXTRA_COUNT; extra++) {
        printf("\n  %-16s", extra_curve_name(extra) + strlen("unblock_"));
        for (size_t i = 0; i < device->extras[extra].count; i++) {
            int64_t ns = device->extras[extra].points[i].ns;
            struct shown time = show_time(llabs(ns));
            printf("%*c%s", 11 - (int)strlen(time.text), ns < 0 ? '-' : '+', time.text);
        }
    }
    puts("\n  The change in a loop's time, for each transfer: - is a gain, and + a loss.");
}

static void print_tiny_costs(const struct device_calibration *device)
{
    const struct tiny_cost *kinds[] = {device->plain, device->flagged, device->profiled};
    printf("\n  %-12s%30s%32s\n  %-12s%10s%10s%10s%12s%10s%10s\n", "", "Each waited for",
           "In a stream", "Tiny command", "Plain", "Flag", "Events", "Plain", "Flag", "Events");
    for (enum tiny_command command = 0; command < TINY_COUNT; command++) {
        printf("  %-12s", tiny_command_name(command));
        for (int i = 0; i < 3; i++)
            printf("%10s", show_time(kinds[i][command].waited_ns).text);
        for (int i = 0; i < 3; i++)
            printf("%*s", i ? 10 : 12, show_time(kinds[i][command].streamed_ns).text);
        putchar('\n');
    }
    puts("  Flag: profiling is on. Events: each command also has an event.\n");
}

void print_calibration(const struct device_calibration *device)
{
    printf("%s, driver %s", device->name, device->driver_version);
    if (device->pcie_lanes)
        printf(", PCIe %g GT/s x%u", device->pcie_megatransfers / 1000.0, device->pcie_lanes);
    puts("\n");
    print_curves(device);
    print_unblocking(device);
    print_tiny_costs(device);
}
