import type { Capsule } from '../capsule/schema.js';
import { nameOnlyVariables } from '../capsule/variables.js';
import { isSecretVariable } from '../redaction/names.js';
import type { Project } from './source/project.js';

const MAX_SUGGESTIONS = 5;
const SEARCH_TIMEOUT_MS = 2000;
const notSource = ['*.md', '*.lock', '*-lock.*', '*.min.js', '.github', '.yarn', 'twin-capsule*.json'];

/** Points out variables that the project may read, but that the capsule knows by name only. */
export async function suggestVariables(project: Project, env: Capsule['env']): Promise<string[]> {
  const names = nameOnlyVariables(env).filter((name) => !isSecretVariable(name));
  const mentioned = await findMentions(project, names);
  const chosen = names.filter((name) => mentioned.has(name)).slice(0, MAX_SUGGESTIONS);
  if (chosen.length === 0) return [];
  const options = chosen.map((name) => `--include-env ${name}`).join(' ');
  return [
    `The project's source mentions ${chosen.join(', ')}, which the capsule records by name only. ` +
      `If the value matters and is not private, capture again with ${options}`,
  ];
}

async function findMentions(project: Project, names: string[]): Promise<Set<string>> {
  if (names.length === 0) return new Set();
  const scope = project.isRepository ? ['--untracked'] : ['--no-index', '--exclude-standard'];
  const paths = [...notSource, '*node_modules/*', '*site-packages/*'].map((path) => `:(exclude)${path}`);
  const search = (pattern: string[]): ReturnType<Project['git']> =>
    project.git(
      [
        'grep',
        ...scope,
        '-Ihow',
        '--no-color',
        '--no-line-number',
        '--no-column',
        ...pattern,
        '--',
        ...paths,
      ],
      SEARCH_TIMEOUT_MS,
    );
  // One Perl pattern is many times faster than a list, but git can be built without them.
  const fast = await search(['-P', `\\b(?:${names.join('|')})\\b`]);
  const { text } = fast.error ? await search(['-F', ...names.flatMap((name) => ['-e', name])]) : fast;
  return new Set(text.split('\n'));
}
