import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { AttachedMachine } from '../backends/backend.js';
import { runPath } from '../runs/record.js';
import { hasErrorCode, messageOf, TwinError } from '../support/errors.js';
import { guestPaths, systemPath } from '../support/guest-paths.js';
import { writeWhole } from '../support/json-file.js';
import { printable } from '../support/printable.js';

type Workbench = Pick<AttachedMachine, 'id' | 'run' | 'upload'>;

/** The source that a machine was built from, in the host's own git store. */
export interface SourceTree {
  id: string;
  store: { bytes(args: string[], options: { input: string }): Promise<Buffer> };
}

const maxPatchBytes = 64 * 1024 * 1024;
const gitMs = 90_000;
// Apart from the checkout's own .git, so that commits, stashes and resets made there hide no edit.
const gitFolder = `${guestPaths.root}/edits.git`;
const byProducts = ['node_modules', '__pycache__/', '.venv/', '*.egg-info/', '.gradle/', '/target/'];

// `start` is the source as the install left it. It decides which files were edited; the patch is against `source`.
const startScript = `
(unset GIT_WORK_TREE; git init -q --bare --template=)
git config core.autocrlf "$(git config -f .git/config core.autocrlf || echo false)"
git config core.safecrlf false
git config core.looseCompression 1
git index-pack --stdin >/dev/null
git update-ref refs/twin/source "$1"
git read-tree "$1"
git add -u
git update-ref refs/twin/start "$(git write-tree)"
git ls-files -z --others --exclude-standard --directory --no-empty-directory`;

const editsScript = `
work=$(mktemp -d "$GIT_DIR/edits.XXXXXX")
trap 'rm -rf "$work"' EXIT
cp -p "$GIT_DIR/index" "$work/index"
export GIT_INDEX_FILE="$work/index"
git add -u
if [ "$1" = all ]; then
  git ls-files -z --others --exclude-standard > "$work/new"
  git update-index -z --add --remove --replace --stdin < "$work/new"
fi
git diff-index --cached -z --name-only refs/twin/start > "$work/changed"
xargs -0 -r git --literal-pathspecs diff-index --cached --binary refs/twin/source -- < "$work/changed"`;

/** Notes the checkout as it stands, so that whatever changes from now on is an edit. */
export async function markStart(machine: Workbench, source: SourceTree): Promise<void> {
  const packing = ['-c', 'pack.compression=1', 'pack-objects', '--quiet', '--window=0', '--revs', '--stdout'];
  const pack = await source.store.bytes(packing, { input: `${source.id}\n` });
  const leftovers = (await git(machine, startScript, source.id, pack)).toString().split('\0').filter(Boolean);
  const patterns = leftovers.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replace(/[\r\n]/g, '?')}`);
  const content = `${[...byProducts, ...patterns].join('\n')}\n`;
  await machine.upload({ files: [{ path: `${gitFolder}/info/exclude`, content }] });
}

/** The edits as a patch for the source, empty when there are none. git runs only inside the machine. */
export function readEdits(machine: Workbench): Promise<Buffer> {
  return git(machine, editsScript, 'all');
}

export function savedEdits(machine: { id: string; runId: string }): string | null {
  return existsSync(editsPath(machine)) ? editsPath(machine) : null;
}

export function editsPath({ id, runId }: { id: string; runId: string }): string {
  return runPath(runId, `edits-${id}.patch`);
}

/** Saves the edits with the run. Answers what went wrong, if anything did: an earlier save then stays. */
export async function saveEdits(machine: Workbench, runId: string): Promise<string | undefined> {
  const path = editsPath({ id: machine.id, runId });
  let problem: string | undefined;
  try {
    const patch = await readEdits(machine).catch((error) => {
      if (!hasErrorCode(error, 'edits-too-large')) throw error;
      problem = `The new files of ${machine.id} come to over 64 MB, and were left out.`;
      return git(machine, editsScript, 'tracked');
    });
    mkdirSync(runPath(runId), { recursive: true, mode: 0o700 });
    if (patch.length > 0) writeWhole(path, patch);
    else rmSync(path, { force: true });
    return problem;
  } catch (error) {
    return unsaved(machine.id, error);
  }
}

export function unsaved(id: string, error: unknown): string {
  return `The latest edits of ${id} could not be saved (${messageOf(error)}).`;
}

async function git(machine: Workbench, script: string, argument: string, input?: Buffer): Promise<Buffer> {
  const chunks: Buffer[] = [];
  const tooLarge = new AbortController();
  let bytes = 0;
  let complaint = '';
  const { exitCode, timedOut } = await machine.run({
    argv: ['sh', '-ec', script, 'sh', argument],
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
      bytes += chunk.length;
      if (bytes <= maxPatchBytes) chunks.push(chunk);
      else if (!tooLarge.signal.aborted) {
        const hint = 'Delete the large new files, or list them in .gitignore.';
        tooLarge.abort(new TwinError('edits-too-large', 'the edits come to over 64 MB', { hint }));
      }
    },
    onStderr(chunk) {
      complaint = (complaint + chunk).slice(-300);
    },
  });
  if (exitCode === 0) return Buffer.concat(chunks);
  const why = timedOut ? 'it took too long' : printable(complaint).trim().replaceAll('\n', ' ');
  throw new TwinError('edits-unreadable', `git failed on machine ${machine.id}: ${why}`, {
    hint: 'Copy out what you need with `twin exec`.',
  });
}
