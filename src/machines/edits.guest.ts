// Reads the edits in a kept machine's checkout, for `edits.ts`, which sets the folder and git's variables.
// Prints a JSON line of `UnsavedFile`s, then the patch. Names are Latin-1 strings here, which hold any bytes.
import { spawnSync } from 'node:child_process';
import * as fs from 'node:fs';
import { messageOf } from '../support/errors.js';
import { maxNewBytes, notStartedCode, refs, type UnsavedFile } from './edits-format.js';

const gitFolder = process.env.GIT_DIR ?? '';
/** The changes of the last reading. A file that can no longer be read keeps its version from there. */
const lastReading = `${gitFolder}/last-changes.json`;
const listedFiles = 1000;

/** Paths, each with its mode and object id as `update-index --index-info` takes them. */
type Changes = [path: string, entry: string][];
type Unsaved = Map<string, UnsavedFile['why']>;

if (!fs.existsSync(`${gitFolder}/index`)) process.exit(notStartedCode);
try {
  try {
    inScratchFolder(gitFolder, () => printEdits(true));
  } catch (error) {
    if (!/no space left|out of diskspace|quota exceeded|unable to write/i.test(messageOf(error))) throw error;
    inScratchFolder('/dev/shm', (folder) => {
      Object.assign(process.env, {
        GIT_OBJECT_DIRECTORY: folder,
        GIT_ALTERNATE_OBJECT_DIRECTORIES: `${gitFolder}/objects`,
      });
      printEdits(false);
    });
  }
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}

function inScratchFolder(parent: string, work: (folder: string) => void): void {
  const folder = fs.mkdtempSync(`${parent}/edits.`);
  try {
    const index = `${folder}/index`;
    process.env.GIT_INDEX_FILE = index;
    fs.copyFileSync(`${gitFolder}/index`, index);
    // git goes by the index's own time to know which files it must read again.
    const written = Math.floor(fs.statSync(`${gitFolder}/index`).mtimeMs / 1000);
    fs.utimesSync(index, written, written);
    work(folder);
  } finally {
    fs.rmSync(folder, { recursive: true, force: true });
  }
}

function printEdits(remembers: boolean): void {
  const unsaved: Unsaved = new Map();
  stageEdits(unsaved);
  const changes = new Map([...stagedChanges(), ...earlierChanges(unsaved)]);
  if (remembers) {
    const draft = `${process.env.GIT_INDEX_FILE}.json`;
    fs.writeFileSync(draft, JSON.stringify([...changes]));
    fs.renameSync(draft, lastReading);
  }
  git(['read-tree', refs.source]);
  git(
    ['update-index', '-z', '--index-info'],
    [...changes].map(([path, entry]) => `${entry}\t${path}`),
  );
  const files = [...unsaved]
    .slice(0, listedFiles)
    .map(([path, why]) => ({ path: bytesOf(path).toString(), why }));
  // Through a child, like the patch, so that it waits for a full pipe.
  spawnSync('cat', { input: `${JSON.stringify(files)}\n`, stdio: ['pipe', 'inherit', 'inherit'] });
  const { status } = spawnSync('git', ['diff-index', '--cached', '--binary', refs.source], {
    stdio: 'inherit',
  });
  if (status !== 0) process.exitCode = 1;
}

function stageEdits(unsaved: Unsaved): void {
  const tracked = pairsOf(git(['diff-files', '-z', '--name-status'], [], unsaved));
  const deleted = tracked.filter(([, status]) => status === 'D').map(([path]) => path);
  git(['update-index', '-z', '--force-remove', '--stdin'], deleted);
  const changed = tracked.filter(([, status]) => status !== 'D').map(([path]) => path);
  const files = [
    ...changed.map((path) => ({ path, bytes: growthOf(path, sizeOf(path, unsaved)) })),
    ...newFiles(unsaved).map((path) => ({ path, bytes: sizeOf(path, unsaved) })),
  ];
  let total = 0;
  for (const { path, bytes } of files.sort((a, b) => a.bytes - b.bytes)) {
    total += bytes;
    if (total > maxNewBytes) unsaved.set(path, 'too-large');
  }
  const readable = files.map(({ path }) => path).filter((path) => !unsaved.has(path));
  git(['update-index', '-z', '--add', '--remove', '--replace', '--stdin'], readable, unsaved);
}

/** git lists a nested repository as a folder, and looks inside once the index has an entry there. */
function newFiles(unsaved: Unsaved): string[] {
  const placeholders = new Set<string>();
  for (;;) {
    const paths = git(['ls-files', '-z', '--others', '--exclude-standard'], [], unsaved);
    const nested = paths.filter((path) => path.endsWith('/')).map((path) => `${path}.twin-placeholder`);
    if (nested.every((path) => placeholders.has(path))) {
      git(['update-index', '-z', '--force-remove', '--stdin'], [...placeholders]);
      return paths;
    }
    const blob = git(['hash-object', '-w', '--stdin']).join('').trim();
    git(
      ['update-index', '-z', '--index-info'],
      nested.map((path) => `100644 ${blob}\t${path}`),
    );
    for (const path of nested) placeholders.add(path);
  }
}

/** 0 for a file that cannot be read, which is noted. */
function sizeOf(path: string, unsaved: Unsaved): number {
  try {
    const stat = fs.lstatSync(bytesOf(path), { throwIfNoEntry: false });
    if (!stat || stat.isSymbolicLink() || stat.isDirectory()) return 0;
    if (!stat.isFile()) throw new Error('not a regular file');
    fs.closeSync(fs.openSync(bytesOf(path), 'r'));
    return stat.size;
  } catch {
    unsaved.set(path, 'unreadable');
    return 0;
  }
}

/** A small edit to a large tracked file makes a small patch. */
function growthOf(path: string, bytes: number): number {
  if (bytes < 1024 * 1024) return 0;
  const before = spawnSync('git', ['cat-file', '-s', `${refs.start}:${bytesOf(path)}`]).stdout;
  return Math.max(0, bytes - Number(String(before)));
}

function stagedChanges(): Changes {
  return pairsOf(git(['diff-index', '--cached', '-z', '--raw', refs.start])).map(([path, change]) => {
    const [, mode, , id] = change.split(' ');
    return [path, `${mode} ${id}`];
  });
}

function earlierChanges(unsaved: Unsaved): Changes {
  if (unsaved.size === 0 || !fs.existsSync(lastReading)) return [];
  const changes: Changes = JSON.parse(fs.readFileSync(lastReading, 'utf8'));
  const isUnsaved = (path: string): boolean =>
    unsaved.has(path) || (path.includes('/') && isUnsaved(path.slice(0, path.lastIndexOf('/'))));
  return changes.filter(([path]) => isUnsaved(path));
}

/** Takes and answers NUL-ended records. git only warns of the paths that it skips, so they go into `unsaved`. */
function git(args: string[], records: string[] = [], unsaved?: Unsaved): string[] {
  const input = bytesOf(records.map((record) => `${record}\0`).join(''));
  const { status, stdout, stderr, error } = spawnSync('git', args, { input, maxBuffer: 2 ** 28 });
  if (status !== 0) throw new Error(stderr?.toString() || messageOf(error));
  const skipped =
    /^(?:warning: could not open directory '(.*?)\/?': .*|(?!warning: )(.*): Permission denied|Ignoring path (.*))$/gm;
  for (const [, ...paths] of stderr.toString('latin1').matchAll(skipped))
    unsaved?.set(paths.join(''), 'unreadable');
  return stdout.toString('latin1').split('\0').filter(Boolean);
}

/** git's `-z` lists give each fact before its path. */
function pairsOf(records: string[]): [path: string, fact: string][] {
  return records.flatMap((fact, at) => (at % 2 === 0 ? [[records[at + 1] ?? '', fact]] : []));
}

function bytesOf(text: string): Buffer {
  return Buffer.from(text, 'latin1');
}
