import type { Capsule, EmbeddedFile, PackageManager } from '../capsule/schema.js';
import { describeSituation } from '../factors/index.js';
import { listSome } from '../support/list-some.js';
import { shellCommand } from '../support/shell.js';
import { oneLine, seconds, shortLine } from './text.js';

type Row = [label: string, value: string | string[] | null | undefined | false];

const LABEL_WIDTH = 12;
const MAX_KEY_LINES = 20;

const origins = {
  shell: null,
  mcp: "an MCP server's environment, which may lack the variables of the user's shell",
  sandbox: "reconstructed on a machine, not captured on the reporter's computer",
};

/** A capsule for people. `full` is for the reporter's review, which leaves out only what
 * `formatCapsuleContents` shows. */
export function formatCapsuleSummary(capsule: Capsule, { full = false } = {}): string {
  const limit = full ? Number.POSITIVE_INFINITY : 12;
  const sections: Record<string, Row[]> = {
    Command: commandRows(capsule, full),
    System: systemRows(capsule),
    Toolchain: toolchainRows(capsule, full),
    Repository: repositoryRows(capsule, limit),
    Environment: environmentRows(capsule, limit),
    Redaction: redactionRows(capsule),
  };
  return Object.entries(sections)
    .map(([title, rows]) => {
      const lines = rows.flatMap((row) => formatRow(row, full));
      return [title, ...(lines.length > 0 ? lines : ['  none found'])].join('\n');
    })
    .join('\n\n');
}

function formatRow([label, value]: Row, full: boolean): string[] {
  if (!value) return [];
  return [value].flat().map((line, index) => {
    const text = full ? oneLine(line) : shortLine(line);
    return `  ${(index === 0 ? shortLine(label, 40) : '').padEnd(LABEL_WIDTH - 1)} ${text}`;
  });
}

function commandRows(
  { command, createdAt, generator, origin = 'shell', why }: Capsule,
  full: boolean,
): Row[] {
  const { outputTail = '', excerpt = '' } = command.failure ?? {};
  const ending = command.signal ?? `exit ${command.exitCode}`;
  return [
    ['argv', shellCommand(command.argv)],
    ['program', command.program],
    ['cwd', command.cwd],
    ['project', command.root],
    ['result', `${command.outcome.toUpperCase()} (${ending}) in ${seconds(command.durationMs)}`],
    ['signature', command.failure?.signature],
    ['key lines', command.failure?.keyLines.slice(0, full ? undefined : MAX_KEY_LINES)],
    [
      'output',
      outputTail &&
        `the last ${count(outputTail.trimEnd().split('\n'), 'line')}${excerpt && `, and an excerpt of ${excerpt.length} characters`}`,
    ],
    ['why', why?.summary],
    ['captured', `${createdAt} by ${generator}`],
    ['origin', origins[origin]],
  ];
}

function systemRows(capsule: Capsule): Row[] {
  const { os, locale } = capsule;
  const distro = [os.distro, os.distroVersion].filter(Boolean).join(' ');
  return [
    ['os', `${os.platform} ${os.arch} ${os.release}${distro && ` (${distro})`}`],
    ['libc', [os.libc, os.libcVersion].filter(Boolean).join(' ')],
    ['run with', describeSituation(capsule)],
    ['time zone', locale.timeZone ?? 'unknown'],
    ['locale', locale.locale ?? 'unknown'],
    ['no locale', locale.missing?.join(', ')],
  ];
}

function toolchainRows(
  { runtimes, tools, packageManagers, resolved, builds = [] }: Capsule,
  full: boolean,
): Row[] {
  const versions = (found: Record<string, string>): string =>
    Object.entries(found)
      .map((entry) => entry.join(' '))
      .join(', ');
  const managers = packageManagers.flatMap((manager) => [
    `${manager.name} ${manager.version ?? '(version unknown)'}, ${manager.lockfile ?? 'no lockfile'}`,
    ...(full ? managerDetails(manager) : []),
  ]);
  return [
    ['runtimes', versions(runtimes)],
    ['tools', versions(tools)],
    [
      'builds',
      builds.flatMap(({ tool, folder, options }) => [
        `${tool} in ${folder}`,
        ...Object.entries(options).map((entry) => `  ${entry.join('=')}`),
      ]),
    ],
    ['managers', managers.slice(0, full ? undefined : 10)],
    [
      'installed',
      Object.entries(resolved).map(([name, found]) => count(Object.keys(found ?? {}), `${name} package`)),
    ],
  ];
}

function managerDetails(manager: PackageManager): string[] {
  const { declared, directory, environment, localPackages = [], missing = [] } = manager;
  const details = [
    declared && `declared as ${declared}`,
    directory && directory !== '.' && `installs in ${directory}`,
    environment && `environment in ${environment}`,
    ...localPackages.map(({ name, version, path }) => `${name} ${version} from ${path}`),
    missing.length > 0 && `lacks ${missing.join(', ')}`,
  ];
  return details.flatMap((detail) => detail || []);
}

function repositoryRows({ repo, files = [], privateFiles = [], bundle }: Capsule, limit: number): Row[] {
  const embedded: Row[] = [
    ['bundle', bundle && [count(bundle, 'file'), ...listFiles(bundle, limit)]],
    ['included', listFiles(files, limit)],
    ['cause', listFiles(privateFiles, limit)],
  ];
  if (!repo) return [['git', !bundle && 'not a repository'], ...embedded];
  return [
    ['remote', repo.remote ?? 'none'],
    ['commit', `${repo.commit ?? 'none'} (${repo.branch ?? 'detached'})`],
    ['diff', describeDiff(repo, limit)],
    ['binaries', listSome(repo.changedBinaries ?? [], limit)],
    ['untracked', listSome(repo.untracked, limit)],
    ['ignored', listSome(repo.ignored ?? [], limit)],
    ...embedded,
  ];
}

function describeDiff(
  { diff: utf8Diff, latin1Diff = '', diffRedacted, diffTruncated }: NonNullable<Capsule['repo']>,
  limit: number,
): string {
  const diff = utf8Diff + latin1Diff;
  if (!diff && !diffTruncated) return 'none';
  const paths = [...diff.matchAll(/^diff --git "?a\/(.{1,1000}?)"? "?b\//gm)].map(([, path = '']) => path);
  const facts = [
    count(paths, 'file'),
    `${Buffer.byteLength(diff)} bytes`,
    diffRedacted && 'redacted',
    diffTruncated && 'cut',
  ];
  return `${facts.filter(Boolean).join(', ')}: ${listSome(paths, limit)}`;
}

function listFiles(files: EmbeddedFile[], limit: number): string[] {
  const lines = files.slice(0, limit).map(({ path, content, encoding, redacted }) => {
    return `${path} (${Buffer.byteLength(content, encoding)} bytes${redacted ? ', redacted' : ''})`;
  });
  return files.length > limit ? [...lines, `and ${files.length - limit} more`] : lines;
}

function environmentRows({ env }: Capsule, limit: number): Row[] {
  const variables = Object.entries(env);
  const values = variables.flatMap(([name, { value }]) => (value === undefined ? [] : `${name}=${value}`));
  const named = (state: string): string[] =>
    variables.filter(([, found]) => found.state === state && found.value === undefined).map(([name]) => name);
  return [
    ['values', values.slice(0, 2 * limit)],
    ['name only', listSome(named('set'), limit)],
    ['empty', listSome(named('empty'), limit)],
    ['absent', listSome(named('absent'), 2 * limit)],
  ];
}

function redactionRows({ redaction }: Capsule): Row[] {
  const removed = Object.entries(redaction.scrubbed).map(([rule, times]) => `${rule} ×${times}`);
  return [
    ['removed', removed.join(', ') || 'nothing matched the secret rules'],
    ['hashes', redaction.hashedValues ? 'salted, for the variables known by name' : 'none'],
  ];
}

function count(items: unknown[], noun: string): string {
  return `${items.length} ${noun}${items.length === 1 ? '' : 's'}`;
}
