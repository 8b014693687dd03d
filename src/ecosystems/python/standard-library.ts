import { posix } from 'node:path';
import type { PlanInput, ProjectFiles } from '../ecosystem.js';
import { programName } from '../paths.js';

const MAX_FILES = 500;
/** Modules of every Python 3 that load no package and start no program. */
const SELF_CONTAINED = new Set(
  `__future__ abc argparse array base64 binascii bisect calendar cmath collections configparser contextlib copy csv
  dataclasses datetime decimal difflib enum errno fnmatch fractions functools getopt glob gzip hashlib heapq hmac
  html io ipaddress itertools json locale logging math numbers operator os pathlib platform pprint queue random re
  secrets shlex shutil sqlite3 stat statistics string struct sys tempfile textwrap threading time traceback types
  typing unicodedata unittest urllib uuid warnings weakref zipfile zlib`.split(/\s+/),
);
const IMPORT = /\bfrom[ \t]+([\w.]+)[ \t]+import\b|\bimport[ \t]+([^\n;#]+)/g;
const LOADS_BY_NAME =
  /\b(?:__import__|exec\w*|eval|system|popen|spawn\w*|patch|doctest|dictConfig|fileConfig)\b|\\\r?\n/;

/** Whether the command can reach no installed package, on either tree. */
export async function needsNoPackages({ capsule, files, capturedFiles }: PlanInput): Promise<boolean> {
  const [program = '', first = '', second] = capsule.command.argv;
  const isPlain = first === '-m' ? second === 'unittest' : files.has(posix.join(capsule.command.cwd, first));
  if (!/^python[\d.]*$/.test(programName(program)) || !isPlain || !/^-m$|\.py$/.test(first)) return false;
  return (await importsOnlyItself(capturedFiles)) && (files === capturedFiles || importsOnlyItself(files));
}

async function importsOnlyItself(files: ProjectFiles): Promise<boolean> {
  const paths = files.paths.filter((path) => path.endsWith('.py'));
  if (paths.length > MAX_FILES) return false;
  const isInPackage = (path: string): boolean => files.has(posix.join(path, '../__init__.py'));
  const isOwn = (name: string, importer: string): boolean =>
    ['.', ...(isInPackage(importer) ? [] : [posix.dirname(importer)])].some((folder) =>
      [`${name}.py`, `${name}/__init__.py`].some((path) => files.has(posix.join(folder, path))),
    );
  const checks = paths.map(async (path) => {
    const text = (await files.read(path)) ?? '';
    const names = [...text.matchAll(IMPORT)]
      .flatMap(([, from, list = '']) => from ?? list.split(','))
      .map((name) => /^\w*/.exec(name.trim())?.[0] ?? '');
    return (
      !LOADS_BY_NAME.test(text) &&
      names.every((name) => !name || SELF_CONTAINED.has(name) || isOwn(name, path))
    );
  });
  return (await Promise.all(checks)).every(Boolean);
}
