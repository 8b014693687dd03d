import { resolve } from 'node:path';
import { TwinError } from '../../src/support/errors.js';

/** What a client may do with the server's host. Each is named after its `twin mcp --allow-…` option. */
export interface Access {
  /** Run a command on the host, outside any sandbox. */
  capture: boolean;
  /** Name the host's files and folders, and use the server's own clone. */
  paths: boolean;
  /** Spend the host's credentials, and reach its private network. */
  private: boolean;
}

export const fullAccess: Access = { capture: true, paths: true, private: true };

export function requireAccess(access: Access, kind: keyof Access, what: string, instead = ''): void {
  if (access[kind]) return;
  throw new TwinError('not-allowed', `${what} is off on this server`, {
    hint: `${instead} Its operator can turn it on with \`twin mcp --http --allow-${kind}\`.`.trim(),
  });
}

/** The current clone, which relative paths start from. Undefined where the client may not use host paths. */
export function hostFolder(cwd: string | undefined, access: Access): string | undefined {
  if (cwd !== undefined) requireAccess(access, 'paths', 'cwd, like every host path,', 'Leave it out.');
  return access.paths ? resolve(process.env.CLAUDE_PROJECT_DIR || '.', cwd ?? '.') : undefined;
}
