import { posix } from 'node:path';
import { writeEmbedded } from './edit-tree.js';
import type { Tree } from './tree.js';

const SETTINGS = /^\.(npmrc|yarnrc(\.yml)?)$/;
const LOGIN = /(?:_auth|_authToken|_password|npmAuthToken|npmAuthIdent)["']?[\s=:]+(?![\s=:]|["']?\$\{)\S/;

/** The tree without the tokens that are written out in npm's and Yarn's settings, unless they are committed. */
export async function withoutNpmLogins(
  tree: Tree,
  committed: (path: string) => Promise<string | undefined> = async () => undefined,
): Promise<Tree> {
  const paths = tree.paths.filter((path) => SETTINGS.test(posix.basename(path)));
  const files = await Promise.all(
    paths.map(async (path) => {
      const lines = ((await tree.read(path)) ?? '').split('\n');
      const logins = lines.filter((line) => LOGIN.test(line));
      const known = logins.length > 0 ? await committed(path) : undefined;
      const kept = lines.filter((line) => !logins.includes(line) || known?.includes(line.trim()));
      return kept.length < lines.length
        ? [{ path, encoding: 'utf8' as const, content: kept.join('\n') }]
        : [];
    }),
  );
  return writeEmbedded(tree, files.flat());
}
