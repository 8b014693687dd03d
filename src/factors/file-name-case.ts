import { readdir, stat } from 'node:fs/promises';
import { join, posix } from 'node:path';
import type { Capsule } from '../capsule/schema.js';
import { listSome } from '../support/list-some.js';
import { shellWord } from '../support/shell.js';
import { type Clues, type Factor, likelihood, singleValue } from './factor.js';
import { listingsOf } from './listings.js';
import type { Change } from './situation.js';

const MISSING =
  /cannot find|could not (?:find|resolve|load)|can't (?:open|resolve)|no such file|ENOENT|not found|no module named|does not exist|failed to (?:load|resolve)|unresolved/i;
const MAX_ALIASES = 20;

const { read, differences } = singleValue('caseAliases', {
  key: 'caseInsensitive',
  read: () => ({}),
  show: (aliases) => String(Object.keys(aliases).length > 0),
  word: (aliases) =>
    Object.keys(aliases).length > 0
      ? `file names that ignore case, so that ${findings(aliases)}`
      : 'a case-sensitive disk',
});

/** No machine has a disk that ignores case. A link under each misspelt name does what that disk would. */
export const fileNameCase: Factor = {
  read,
  differences,
  probe: async ({ root }) => ({ os: { caseInsensitive: await probeDisk(root) } }),
  apply({ caseAliases = {} }, setup) {
    for (const [alias, name] of Object.entries(caseAliases)) {
      const link = shellWord(`./${alias}`);
      setup.prepare.push(`[ -e ${link} ] || ln -s -- ${shellWord(name)} ${link}`);
    }
  },
  guesses: (_, clues) => (ignoresCase(clues.capsule) ? withAliases(clues) : []),
  usual: () => ({ caseAliases: {} }),
  others: (_, clues) => withAliases(clues),
  facts: ({ os }) => ({ system: { caseInsensitive: os.caseInsensitive?.toString() } }),
  describe: ({ os }) => (os.caseInsensitive ? 'file names that ignore case' : undefined),
  gaps(clues) {
    const aliases = aliasesFor(clues);
    return [
      Object.keys(aliases).length > 0 && {
        likelihood: likelihood.shownInOutput,
        note: `A missing file exists in another case. On a case-insensitive disk, as on macOS and Windows, ${findings(aliases)}.`,
      },
      ignoresCase(clues.capsule) && {
        likelihood: likelihood.possible,
        suspect: 'a disk that ignores the case of file names',
        note: "The reporter's disk is case-insensitive; here the case of a file name matters.",
      },
    ];
  },
};

function ignoresCase({ os }: Capsule): boolean {
  return os.caseInsensitive ?? ['darwin', 'win32'].includes(os.platform);
}

function findings(aliases: Record<string, string>): string {
  return listSome(
    Object.entries(aliases).map(([alias, name]) => `${alias} finds ${name}`),
    3,
  );
}

function withAliases(clues: Clues): Change[] {
  const caseAliases = aliasesFor(clues);
  return Object.keys(caseAliases).length > 0 ? [{ caseAliases }] : [];
}

/** Imports leave a file's extension out, and Python puts dots between folders. */
function aliasesFor({ output, paths }: Clues): Record<string, string> {
  const lines = output.split('\n').filter((line) => MISSING.test(line));
  const named = lines.flatMap((line) => line.match(/['"`][^'"`]{1,300}['"`]|\S*[\w-][./\\][\w-]\S*/g) ?? []);
  const words = named.flatMap((text) => text.match(/[\p{L}\p{N}_-]+/gu) ?? []);
  if (words.length === 0) return {};
  const spellings = new Map<string, Set<string>>();
  for (const word of words)
    spellings.set(word.toLowerCase(), (spellings.get(word.toLowerCase()) ?? new Set()).add(word));
  const aliases = [...listingsOf(paths)].flatMap(([folder, names]) =>
    names.flatMap((name) => {
      const [stem = ''] = name.split('.');
      return [...(spellings.get(stem.toLowerCase()) ?? [])]
        .map((word) => word + name.slice(stem.length))
        .filter((alias) => !names.includes(alias))
        .map((alias) => [posix.join(folder, alias), name]);
    }),
  );
  return Object.fromEntries(aliases.slice(0, MAX_ALIASES));
}

async function probeDisk(folder: string): Promise<boolean> {
  const names = await readdir(folder).catch((): string[] => []);
  const name = names.find((entry) => /[a-z]/.test(entry) && !names.includes(entry.toUpperCase()));
  if (!name) return process.platform !== 'linux';
  return Boolean(await stat(join(folder, name.toUpperCase())).catch(() => null));
}
