import { entriesOf, type Project } from './project.js';

/** What an install or a tool makes again, and what editors and systems leave behind. */
const REMADE =
  /(?:^|\/)(?:node_modules|\.?venv[^/]*|\.?env(?=\/)|\.tox|\.nox|site-packages|__pycache__|\.\w+_cache|\.cache|\.yarn|\.pnpm-store|\.gradle|\.nyc_output|\.git|\.idea|\.vscode|\.DS_Store|twin-capsule[^/]*\.json)(?:\/|$)/;

export function isRemade(path: string): boolean {
  return REMADE.test(path);
}

/** A folder that is ignored whole is one entry, with a slash at its end, so that git stays out of it. */
export async function listIgnored({ isRepository, git }: Project): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--exclude-standard', '--ignored', '--directory'];
  return isRepository ? entriesOf(await git(args)) : [];
}
