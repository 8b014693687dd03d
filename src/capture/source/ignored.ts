import { isGenerated, isVendoredTool } from '../../ecosystems/files.js';
import { entriesOf, type Project } from './project.js';

/** What editors and systems leave behind, and environments under the names that people give them. */
const LEFT_BEHIND =
  /(?:^|\/)(?:\.?venv[^/]*|\.?env(?=\/)|\.cache|\.git|\.idea|\.vscode|\.DS_Store|twin-capsule[^/]*\.json)(?:\/|$)/;

export function isRemade(path: string): boolean {
  return isGenerated(path) || isVendoredTool(path) || LEFT_BEHIND.test(path);
}

/** A folder that is ignored whole is one entry, with a slash at its end, so that git stays out of it. */
export async function listIgnored({ isRepository, git }: Project): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--exclude-standard', '--ignored', '--directory'];
  return isRepository ? entriesOf(await git(args)) : [];
}
