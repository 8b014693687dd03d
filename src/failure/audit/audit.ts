import type { FileChange, Reading, Reason } from '../reading.js';
export function auditFix(fix: { before: Reading; after: Reading; argv: string[]; changes: FileChange[] }): {
  testsChanged: string[];
  reason?: Reason;
} {
  return { testsChanged: fix.changes.map(({ path }) => path).filter((path) => /test|spec/.test(path)) };
}
