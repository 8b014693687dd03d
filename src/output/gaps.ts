/** Lines that stand in an excerpt for what it leaves out. */
export const GAPS = {
  unrelated: '[twin: unrelated lines left out]',
  results: '[twin: test results left out]',
  errors: '[twin: error lines left out]',
  failures: '[twin: failures left out]',
} as const;

export function isGap(line: string): boolean {
  return line.startsWith('[twin: ') && line.endsWith(' left out]');
}
