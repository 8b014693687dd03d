import { Command } from 'commander';
import { wholeNumber } from '../arguments.js';
import { print, printJson } from '../output.js';

export function cacheCommand(): Command {
  const prune = new Command('prune')
    .summary('shrink the cache')
    .description(
      'Remove cached layers and downloads, least recently used first. What is in use stays, and so do saved edits.',
    )
    .option(
      '--keep <megabytes>',
      'stop once the cache is this small (default: 0)',
      wholeNumber(0, 999_999_999),
    )
    .option('--json', 'print the result as JSON')
    .action((_flags, command: Command) => shrink(command.optsWithGlobals()));
  return new Command('cache')
    .summary('show the cache')
    .description(
      'Show the cached layers and downloads. Past TWIN_MAX_CACHE_MB, the least recently used go by themselves.',
    )
    .option('--json', 'print the entries as JSON')
    .addCommand(prune)
    .action(show);
}

async function show({ json }: { json?: boolean }): Promise<void> {
  const { listCache } = await import('../../lab/cache/entries.js');
  const { cacheLimitBytes, totalBytes } = await import('../../lab/cache/prune.js');
  const { renderCache } = await import('../../report/cache.js');
  const { cachePath } = await import('../../support/home.js');
  const { entries, problems } = await listCache();
  const view = {
    folder: cachePath(),
    totalBytes: totalBytes(entries),
    limitBytes: cacheLimitBytes(),
    entries,
  };
  if (json) printJson(view);
  else print(renderCache(view));
  warn(problems);
}

async function shrink({ keep = 0, json }: { keep?: number; json?: boolean }): Promise<void> {
  const { pruneCache } = await import('../../lab/cache/prune.js');
  const { size } = await import('../../report/cache.js');
  const { problems, ...pruned } = await pruneCache(keep * 1024 ** 2);
  if (json) printJson(pruned);
  else
    print(
      `Removed ${pruned.removed} and freed ${size(pruned.freedBytes)}; ${size(pruned.remainingBytes)} remain.`,
    );
  warn(problems);
}

function warn(problems: string[]): void {
  for (const problem of problems) process.stderr.write(`Warning: left out the layers on ${problem}\n`);
}
