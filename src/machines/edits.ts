import { Readable } from 'node:stream';
import picomatch from 'picomatch';
import { z } from 'zod';
import type { AttachedMachine } from '../backends/backend.js';
import { remadeNames } from '../ecosystems/files.js';
import { Collector } from '../support/collector.js';
import { TwinError } from '../support/errors.js';
import { guestPaths, systemPath } from '../support/guest-paths.js';
import { guestProgram } from '../support/package.js';
import { printable } from '../support/printable.js';
import { maxNewBytes, notStartedCode, refs, type UnsavedFile } from './edits-format.js';

export type Workbench = Pick<AttachedMachine, 'id' | 'run' | 'upload'>;

/** The source that a machine was built from, in the host's own git store. */
export interface SourceTree {
  id: string;
  store: { bytes(args: string[], options: { input?: string }): Promise<Buffer> };
}

export interface Edits {
  /** For the source. Empty when nothing was edited. */
  patch: Buffer;
  /** Names the files whose latest state is not in the patch, and says why. */
  missing: string | undefined;
}

/** Leaves room for the markup of a patch, and for what it deletes. */
const maxPatchBytes = 4 * maxNewBytes;
const gitMs = 90_000;
const namedFiles = 5;
// Apart from the checkout's own .git, so that commits, stashes and resets made there hide no edit.
const gitFolder = `${guestPaths.root}/edits.git`;
/** What installs and builds leave, unless the source has a folder of that name there. */
const byProducts = [...remadeNames, '/target/'];
const editorFiles = ['.*.sw[a-p]', '.sw[a-p]', '.*.un~', '*~', '.#*', '\\#*#', '.*.kate-swp'];
const unsavedFiles = z.array(z.object({ path: z.string(), why: z.enum(['unreadable', 'too-large']) }));

const startScript = `
(unset GIT_WORK_TREE; git init -q --bare --template=)
git config core.autocrlf "$(git config -f .git/config core.autocrlf || echo false)"
git config core.safecrlf false
git config core.looseCompression 1
git index-pack --stdin >/dev/null
git update-ref ${refs.source} "$1"
git read-tree "$1"
git add -u
git update-ref ${refs.start} "$(git write-tree)"
git ls-files -z --others --exclude-standard --directory --no-empty-directory`;

/** Notes the checkout as it stands, so that whatever changes from now on is an edit. */
export async function markStart(machine: Workbench, { id, store }: SourceTree): Promise<void> {
  const packing = ['-c', 'pack.compression=1', 'pack-objects', '--quiet', '--window=0', '--revs', '--stdout'];
  const pack = await store.bytes(packing, { input: `${id}\n` });
  const leftovers = await withGit(machine, ['sh', '-ec', startScript, 'sh', id], pack);
  const folders = await store.bytes(['ls-tree', '-r', '-d', '-z', '--name-only', id], {});
  const byProductNames = byProducts.map((pattern) => pattern.replaceAll('/', ''));
  const looksBuilt = picomatch(byProductNames, { basename: true, dot: true });
  const sourceFolders = pathsIn(folders).filter((path) => looksBuilt(path));
  const patterns = [
    ...byProducts,
    ...editorFiles,
    ...sourceFolders.map((path) => `!${patternOf(path)}/`),
    ...pathsIn(leftovers).map(patternOf),
  ];
  await machine.upload({
    files: [{ path: `${gitFolder}/info/exclude`, content: `${patterns.join('\n')}\n` }],
  });
}

/** All the edits that can be read. git runs only inside the machine. */
export async function readEdits(machine: Workbench): Promise<Edits> {
  const output = await withGit(machine, [guestPaths.node, '-e', guestProgram('edits')]);
  const patchStart = output.indexOf('\n') + 1;
  try {
    const files = unsavedFiles.parse(JSON.parse(output.subarray(0, patchStart).toString()));
    return { patch: output.subarray(patchStart), missing: files.length > 0 ? describe(files) : undefined };
  } catch {
    throw unreadable(machine.id, 'its answer made no sense');
  }
}

function describe(files: UnsavedFile[]): string {
  const reasons = {
    unreadable: 'cannot be read',
    'too-large': `would take the patch over ${maxNewBytes / 2 ** 20} MB`,
  };
  const named = files
    .slice(0, namedFiles)
    .map(({ path, why }) => `${JSON.stringify(printable(path).slice(-200))} ${reasons[why]}`);
  return [...named, ...(files.length > namedFiles ? ['and more'] : [])].join(', ');
}

function pathsIn(list: Buffer): string[] {
  return list.toString().split('\0').filter(Boolean);
}

function patternOf(path: string): string {
  return `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`;
}

async function withGit(machine: Workbench, argv: string[], input?: Buffer): Promise<Buffer> {
  const output = new Collector(maxPatchBytes);
  const complaint = new Collector(300, 'end');
  const tooLarge = new AbortController();
  const { exitCode, timedOut, exceeded } = await machine.run({
    argv,
    cwd: guestPaths.repo,
    env: {
      PATH: systemPath.join(':'),
      GIT_DIR: gitFolder,
      GIT_WORK_TREE: guestPaths.repo,
      GIT_CONFIG_NOSYSTEM: '1',
    },
    timeoutMs: gitMs,
    background: true,
    input: input && Readable.from([input]),
    signal: tooLarge.signal,
    onOutput(chunk) {
      output.add(chunk);
      if (output.isCut)
        tooLarge.abort(unreadable(machine.id, `they come to over ${maxPatchBytes / 2 ** 20} MB`));
    },
    onStderr: complaint.add,
  });
  if (exitCode === 0) return output.bytes();
  if (exitCode === notStartedCode) throw new TwinError('edits-not-tracked', `${gitFolder} is missing`);
  const said = printable(complaint.text()).trim().replaceAll('\n', ' ');
  throw unreadable(
    machine.id,
    timedOut ? 'it took too long' : said || (exceeded ? `it is over its limit on ${exceeded}` : 'git failed'),
  );
}

function unreadable(id: string, why: string): TwinError {
  return new TwinError('edits-unreadable', `the edits on machine ${id} cannot be read: ${why}`, {
    hint: 'Copy out what you need with `twin exec`.',
  });
}
