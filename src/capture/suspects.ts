import { posix } from 'node:path';
import type { Capsule } from '../capsule/schema.js';
import { remadeNames } from '../ecosystems/files.js';
import { nameOnlyVariables } from '../ecosystems/variables.js';
import { isPrivateDotenv } from '../redaction/file-kinds.js';
import { isSecretVariable } from '../redaction/names.js';
import { isRemade } from './source/ignored.js';
import type { Project } from './source/project.js';

const MAX_SUGGESTIONS = 5;
const MAX_FILE_NAMES = 100;
const SEARCH_TIMEOUT_MS = 2000;
const notSource = [
  '*.md',
  '*.*ignore',
  '*.lock',
  '*-lock.*',
  '*.min.js',
  '.github',
  '.*/releases/*',
  'twin-capsule*.json',
];

interface Suspects {
  variables: string[];
  files: string[];
}

/** The variables and ignored files that the project may read, and that the capsule knows by name only. */
export async function findSuspects(
  project: Project,
  env: Capsule['env'],
  ignored: string[],
  output: string,
): Promise<Suspects> {
  const names = nameOnlyVariables(env).filter((name) => !isSecretVariable(name));
  const entries = ignored.filter((path) => !isRemade(path));
  // A build folder's name is in every project's scripts, so only the output speaks for a folder.
  const fileNames = entries
    .flatMap((path) => (path.endsWith('/') ? [] : posix.basename(path)))
    .slice(0, MAX_FILE_NAMES);
  const mentioned = await findMentions(project, [...names, ...fileNames]);
  const looksRead = (path: string): boolean =>
    isPrivateDotenv(path) ||
    output.includes(path) ||
    (!path.endsWith('/') && mentioned.has(posix.basename(path)));
  return {
    variables: names.filter((name) => mentioned.has(name)).slice(0, MAX_SUGGESTIONS),
    files: entries.filter(looksRead).slice(0, MAX_SUGGESTIONS),
  };
}

export function hintsOn({ variables, files }: Suspects): string[] {
  const options = variables.map((name) => `--include-env ${name}`).join(' ');
  return [
    variables.length > 0 &&
      `The project's source mentions ${variables.join(', ')}, which the capsule records by name only. To learn whether that matters, capture again with --why. To record the value anyway, use ${options}`,
    files.length > 0 &&
      `The project may read ${files.join(', ')}, which git ignores and the capsule records by name only. To learn whether that matters, capture again with --why.`,
  ].filter((hint) => hint !== false);
}

/** Those of the names that the project's source holds as a whole word. */
export async function findMentions(project: Project, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const scope = project.isRepository ? ['--untracked'] : ['--no-index', '--exclude-standard'];
  const paths = [...notSource, ...remadeNames.map((name) => `*${name}/*`)].map((path) => `:(exclude)${path}`);
  const search = (pattern: string[]): ReturnType<Project['git']> =>
    project.git(
      ['grep', ...scope, '-Iho', '--no-color', '--no-line-number', '--no-column', ...pattern, '--', ...paths],
      SEARCH_TIMEOUT_MS,
    );
  // One Perl pattern is many times faster than a list, but git can be built without them.
  const quoted = names.map((name) => name.replace(/[^\w\u0080-\uffff]/g, '\\$&'));
  const fast = await search(['-P', `(?<!\\w)(?:${quoted.join('|')})(?!\\w)`]);
  const { text } = fast.error ? await search(['-wF', ...names.flatMap((name) => ['-e', name])]) : fast;
  return new Set(text.split('\n'));
}
