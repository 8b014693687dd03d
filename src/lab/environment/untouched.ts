import { PassThrough } from 'node:stream';
import type { GuestSystem, Machine } from '../../backends/backend.js';
import type { Tree } from '../../source/tree.js';
import { Collector } from '../../support/collector.js';
import { guestPaths, systemPath } from '../../support/guest-paths.js';

// A reusable step that never opened a file would do the same again after an edit to it, so its layer can serve a fix.

const MAX_WATCHED_FILES = 50_000;
const TIMEOUT_MS = 24 * 60 * 60_000;
const INOTIFY_CALLS: Record<GuestSystem['arch'], [init: number, addWatch: number]> = {
  x64: [294, 254],
  arm64: [26, 27],
};

// Node cannot ask inotify for opens, and Perl can. Each watch ends at its first event of any kind, so a path
// that gives the same watch when added again is the same file, untouched. The probe shows that events arrive.
// Half of the user's watches are left for the step and for other programs.
const WATCHER = String.raw`
my ($init, $add, $count) = map { $_ + 0 } @ARGV;
($/, $|) = ("\0", 1);
my @paths = map { chomp(my $path = <STDIN>); $path } 1 .. $count;
open(my $most, '<', '/proc/sys/fs/inotify/max_user_watches') or exit;
exit if 2 * $count > <$most> or (my $inotify = syscall($init, 0)) < 0;
sub watch { my $path = shift; syscall($add, $inotify, $path, 0x82000fff) }
my $probe = watch($paths[0]);
open(my $file, '<', $paths[0]) or exit;
close($file);
exit if watch($paths[0]) == $probe;
my @watches = map { watch($_) } @paths;
print ' ';
<STDIN>;
my @bits = map { $watches[$_] > 0 && watch($paths[$_]) == $watches[$_] ? 1 : 0 } 0 .. $#paths;
print unpack('H*', pack('b*', join('', @bits)));
`;

/**
 * Does `work`, and answers which files of the checked-out tree nothing opened, changed, linked or moved
 * meanwhile, in the form that `areUntouched` reads. Where that cannot be watched, it names none.
 */
export async function watchFiles(
  machine: Machine,
  arch: GuestSystem['arch'],
  tree: Tree,
  work: () => Promise<void>,
): Promise<string> {
  const paths = watchedPaths(tree);
  if (paths.length === 0 || paths.length > MAX_WATCHED_FILES) return work().then(() => '');
  const input = new PassThrough();
  input.write(`${paths.join('\0')}\0`);
  const output = new Collector(MAX_WATCHED_FILES);
  let onReady = (): void => {};
  const ready = new Promise<void>((resolve) => {
    onReady = resolve;
  });
  const watcher = machine.run({
    argv: ['perl', '-e', WATCHER, ...[...INOTIFY_CALLS[arch], paths.length].map(String)],
    cwd: guestPaths.repo,
    env: { PATH: systemPath.join(':') },
    timeoutMs: TIMEOUT_MS,
    input,
    onOutput(chunk) {
      output.add(chunk);
      onReady();
    },
  });
  await Promise.race([ready, watcher]);
  await work();
  input.end();
  const { exitCode } = await watcher;
  return (exitCode === 0 && /^ ([0-9a-f]+)$/.exec(output.text())?.[1]) || '';
}

export function areUntouched(paths: string[], tree: Tree, answer = ''): boolean {
  const bits = Buffer.from(answer, 'hex');
  const untouched = new Set(watchedPaths(tree).filter((_, at) => (bits[at >> 3] ?? 0) & (1 << (at & 7))));
  return paths.every((path) => untouched.has(path));
}

/** The paths that a fix changes, if it changes only what files say. Anything else shows without opening one. */
export function contentEdits(before: Tree, after: Tree): string[] | null {
  const paths = before.pathsChangedIn(after);
  const isEdit = (path: string): boolean =>
    [before, after].every((tree) => hasContent(tree, path)) &&
    before.entries.get(path)?.mode === after.entries.get(path)?.mode;
  return paths.every(isEdit) ? paths : null;
}

function watchedPaths(tree: Tree): string[] {
  return tree.paths.filter((path) => hasContent(tree, path));
}

function hasContent({ entries }: Tree, path: string): boolean {
  const { mode = '', bytes = 0 } = entries.get(path) ?? {};
  return mode.startsWith('100') && bytes > 0;
}
