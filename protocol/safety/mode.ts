/** What a hall scans for, from most to least. Only a private hall may scan for less than `full`. */
export const SCAN_MODES = ["full", "secrets", "off"] as const;
export type ScanMode = (typeof SCAN_MODES)[number];

/** How the hall that describes itself by `info` scans. One that names no mode scans in full. */
export function scanModeOf(info: { scan?: ScanMode }): ScanMode {
  return info.scan ?? "full";
}

/** Whether `mode` lets pass something that `other` refuses. */
export function scansLess(mode: ScanMode, other: ScanMode): boolean {
  return SCAN_MODES.indexOf(mode) > SCAN_MODES.indexOf(other);
}
