// What report/render/html_*.c embeds. Times are nanoseconds, and null where not measured.

/**
 * @template Row
 * @typedef {{rows: Row[], count: number}} List `count` is larger where rows were left out
 */

/**
 * @typedef {{start: number, end: number}} Interval
 * @typedef {number | null} Measure
 * @typedef {number | null} CallNumber an index in `calls`
 * @typedef {"info" | "warning" | "critical"} Severity
 * @typedef {"assumed" | "fitted" | "calibrated"} Source
 * @typedef {{count: number, total_ns: Measure, median_ns: Measure, p95_ns: Measure, max_ns: Measure}} Spread
 * @typedef {{module: string | null, function: string | null, file: string | null, line: Measure}} Location
 * @typedef {{function: string, site: Location, place: string, example: CallNumber,
 *   first_ns?: number, source?: string | null}} Placed `first_ns` is there for a site whose calls may not be drawn
 *
 * @typedef {"safe" | "check" | "redesign"} Safety
 * @typedef {Placed & {action: string, text: string}} Edit
 * @typedef {Placed & {rule: string, severity: Severity, safety: Safety | null, count: number, saving: string | null,
 *   upper_bound: boolean, remedy: string | null, message: string, advice: string, assumes: string | null,
 *   settled_by: string | null, sequence: string | null, edits: List<Edit>, builds_on_others: boolean,
 *   stack: {frames: string[], named: number}, plan: number | null, outdone: boolean, minor: boolean,
 *   saving_each: string | null, may_be_noise: boolean}} Finding
 * @typedef {Placed & {saving: string | null}} Plan
 * @typedef {Placed & {calls: number, failed: number, blocking: number, bytes: number, host_ns: number,
 *   device_ns: Measure}} Site
 * @typedef {Placed & {count: number, total_ns: number, max_ns: number, earlier_kernels_ns: Measure,
 *   earlier_transfers_ns: Measure, command_ns: Measure, latency_ns: Measure, untimed_ns: number}} Wait
 * @typedef {Placed & {kind: string, count: number, bytes: number, call_ns: Measure, first_use_ns: Measure}} Implicit
 * @typedef {Placed & {part: string, count: number, ns: number, asleep_ns: number}} HotLine
 * @typedef {Placed & {kernel: string | null, start_ns: number, duration_ns: number, usual_ns: number, message: string,
 *   meanwhile: string, is_noticeable: boolean}} SlowMoment
 * @typedef {{label: string, device: Spread, gb_per_s: Measure}} LaunchGroup
 * @typedef {{name: string, launches: number, device_ns: Measure, first_ns: Measure, warm_up_ns: Measure,
 *   enqueue: Spread, steady: Spread, gb_per_s: Measure, rate_is_estimate: boolean, groups: LaunchGroup[],
 *   estimated_ns: number, example: CallNumber}} Kernel
 * @typedef {{name: string, place: string | null, flags: string, bytes: number, transfers: number, launches: number,
 *   written_bytes: number, read_bytes: number, other_bytes: number, transfer_ns: Measure,
 *   example: CallNumber}} BufferUse
 * @typedef {{device: Measure, kind: string, up_to_bytes: number, count: number, bytes: number, blocking: number,
 *   service: Spread, gb_per_s: Measure, best_gb_per_s: Measure, best_basis: string | null}} TransferGroup
 * @typedef {{device: Measure, kind: string, count: number, first_ns: Measure, steady: Spread, queued: Spread,
 *   submitted: Spread, running: Spread}} CommandGroup
 * @typedef {{device: Measure, kind: string, count: number, bytes: number, achieved_gb_per_s: Measure,
 *   best_gb_per_s: Measure, best_source: Source, link_gb_per_s: Measure, total_ns: number, at_best_ns: Measure,
 *   first_use_ns: Measure, pageable_ns: Measure, latency_ns: Measure, stalls_ns: Measure,
 *   unexplained_ns: Measure}} BandwidthGap
 *
 * @typedef {{wall_ns: number, span_ns: number, calls: number, commands: number, failed_calls: number,
 *   blocking_calls: number, waits: number, blocked_ns: number, h2d_bytes: number, d2h_bytes: number,
 *   d2d_bytes: number, mapped_bytes: number, device_ns: Measure}} Totals
 * @typedef {{name: string, kind: "range" | "test", parent: string | null, count: number, time: Spread, totals: Totals,
 *   longest: Interval | null}} Scope
 * @typedef {{crowded: boolean, message: string | null, load: Measure, online_cpus: Measure, allowed_cpus: Measure,
 *   cpu_limit: Measure, cpu_ns: Measure, throttled_ns: Measure, waited_for_core_ns: Measure,
 *   involuntary_switches: Measure}} Machine
 * @typedef {{name: string | null, vendor: string | null, version: string | null, driver_version: string | null,
 *   platform: string | null, shares_host_memory: boolean, link_gb_per_s: Measure, calibrated: boolean,
 *   commands: number}} Device
 * @typedef {{pid: number, rank: Measure, complete: boolean, ending: string, command_line: string | null,
 *   executable: string | null, host: string | null, system: string | null, loader: string | null,
 *   library_version: string | null, variables: string[], timing: string, stacks: boolean, hash: boolean,
 *   totals: Totals, unfinished_calls: {function: string, thread: number, start_ns: number}[]}} Process
 *
 * @typedef {{latency_ns: number, latency_source: Source, gb_per_s: number, bandwidth_source: Source,
 *   break_even_bytes: number}} Cost
 * @typedef {[bytes: number, ns: number, count: number, isFirstUse: boolean, example: number]} Point
 * @typedef {{device: Measure, transfer_type: string, transfers: number, cost: Cost, points: Point[]}} Plot
 */

/**
 * Names are indexes in `names`, and so is a kernel's size. A command with no device times has a null queue lane.
 * @typedef {[place: number, ...frames: number[]]} StackRow the frame that is named, then all, innermost first
 * @typedef {[activity: number, name: number, stack: number, subject: number, flags: number, size: number,
 *   waits: boolean, threadLane: number, start: number, hostNs: number, queueLane?: number | null, delay?: number,
 *   deviceNs?: number]} CallRow
 * @typedef {[idleBefore: number, gapPart: number, call: number]} SingleRow `gapPart` is a Slice's `unsent` on a
 *   queue, and its `leftOut` on a thread
 * @typedef {[idleBefore: number, gapPart: number, start: number, ns: number, count: number, blocking: number,
 *   bytes: number, lostNs: number, longestName: number, longestPlace: number, activityNs: number[]]} BlockRow
 * @typedef {[start: number, ns: number, count: number, name: number]} ScopeRow a range or test, or several merged
 * @typedef {{name: string, owner: number, is_queue: boolean, rows: (SingleRow | BlockRow)[][],
 *   scopes: ScopeRow[][]}} LaneData
 *
 * @typedef {{cltap: string, title: string, verdict: string, severity: Severity, complete: boolean,
 *   combined_saving: string | null, safe_saving: string | null, plans: List<Plan>, totals: Totals,
 *   time: {total_ns: number, hidden_transfers_ns: number}, sleep: {total_ns: number, rests: number},
 *   time_parts: {key: string, label: string, short_label: string, ns: number}[],
 *   part: string | null, rest_ns: number, hot_lines: List<HotLine>, slowest: List<SlowMoment>,
 *   scopes: List<Scope>, machine: Machine, estimated_commands: number,
 *   imbalance: {busiest_rank: number, times_the_mean: number} | null,
 *   findings: List<Finding>, losses: List<string>, notes: List<string>, processes: List<Process>,
 *   devices: List<Device>, bandwidth: List<BandwidthGap>, commands: List<CommandGroup>,
 *   transfers: List<TransferGroup>, sites: List<Site>, kernels: List<Kernel>, buffers: List<BufferUse>,
 *   waits: List<Wait>, implicit_transfers: List<Implicit>, plots: Plot[], binning: string | null,
 *   timeline: {whole: Interval, commands: Interval, lanes: LaneData[], detailed: Interval[], merges: string[]},
 *   calls: CallRow[], stacks: StackRow[], names: string[], lacks_names: boolean}} Report
 */

/** In the order of enum activity. Each key is also a colour of report.css. */
export const ACTIVITIES = [
  { key: "write", label: "Write" },
  { key: "read", label: "Read" },
  { key: "copy", label: "Copy, fill, map" },
  { key: "kernel", label: "Kernel" },
  { key: "build", label: "Build" },
  { key: "wait", label: "Wait" },
  { key: "other", label: "Other" },
];

/** @returns {Report} */
export function readReport() {
  /** @type {Report} */
  const report = JSON.parse(document.getElementById("data")?.textContent ?? "");
  // Findings that the text report leaves out come last, so that the others have the same numbers in both.
  report.findings.rows.sort((a, b) => Number(a.outdone || a.minor) - Number(b.outdone || b.minor));
  return report;
}

/** @param {Report} report @param {number | null} index */
export function deviceName(report, index) {
  return (index !== null && report.devices.rows[index]?.name) || "Unknown device";
}

/** Whether a table need name the device of each row. @param {{device: number | null}[]} rows */
export function hasSeveralDevices(rows) {
  return rows.some((row) => row.device !== rows[0].device);
}
