import { type Check, checksIn } from './checks.js';
import { type Declaration, declarationsIn } from './declarations.js';
import type { Edit } from './edits.js';
import type { Source } from './source.js';

export interface Version {
  source: Source;
  checks: Check[];
  declarations: Declaration[];
}

/** A changed file of test code, without and with the fix. */
export interface TestFile {
  edit: Edit;
  old: Version;
  now: Version;
}

export function testFilesOf(edits: Edit[]): TestFile[] {
  const versionOf = (source: Source): Version => ({
    source,
    checks: checksIn(source),
    declarations: declarationsIn(source),
  });
  return edits
    .filter(({ isTest, isCode }) => isTest && isCode)
    .map((edit) => ({ edit, old: versionOf(edit.old), now: versionOf(edit.now) }));
}
