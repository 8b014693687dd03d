import { posix } from 'node:path';
import { loginSettings } from '../ecosystems/files.js';
import { writeEmbedded } from './edit-tree.js';
import type { Tree } from './tree.js';

/** The tree without the tokens that are written out in a package manager's settings, unless they are committed. */
export async function withoutLogins(
  tree: Tree,
  committed: (path: string) => Promise<string | undefined> = async () => undefined,
): Promise<Tree> {
  const loginIn = (path: string): RegExp | undefined =>
    loginSettings.find(({ file }) => file.test(posix.basename(path)))?.line;
  const paths = tree.paths.filter(loginIn);
  const files = await Promise.all(
    paths.map(async (path) => {
      const lines = ((await tree.read(path)) ?? '').split('\n');
      const logins = lines.filter((line) => loginIn(path)?.test(line));
      const known = logins.length > 0 ? await committed(path) : undefined;
      const kept = lines.filter((line) => !logins.includes(line) || known?.includes(line.trim()));
      return kept.length < lines.length
        ? [{ path, encoding: 'utf8' as const, content: kept.join('\n') }]
        : [];
    }),
  );
  return writeEmbedded(tree, files.flat());
}
