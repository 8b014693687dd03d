import { posix } from 'node:path';
import { shellWord } from '../../support/shell.js';
import { parseToml } from '../../support/toml.js';
import type { Step } from '../ecosystem.js';
import { unreadCondaChanges } from './conda-packages.js';
import { tableAt } from './manifests/toml.js';
import { lockfileOf } from './project.js';
import type { Situation } from './tasks.js';

/** Files of other managers. twin replays their projects from the pins, but cannot tell what a change asks. */
const UNREAD_FILES = [
  'Pipfile',
  'Pipfile.lock',
  'pdm.lock',
  'pixi.toml',
  'pixi.lock',
  'pylock.toml',
  'conda-lock.yml',
];

/** A step that fails with the reason, where any verdict would be a guess. */
export async function refusalStep(situation: Situation, program: string): Promise<Step | null> {
  const reason = await reasonToRefuse(situation, program);
  if (!reason) return null;
  return {
    id: 'python-refusal',
    title: 'plan the Python install',
    script: `echo ${shellWord(reason)}\nexit 1`,
  };
}

async function reasonToRefuse(situation: Situation, program: string): Promise<string | null> {
  if (situation.input.capsule.runtimes.python?.startsWith('2.')) return 'twin cannot replay Python 2.';
  const changed = [...(await unreadChanges(situation, program)), ...(await unreadCondaChanges(situation))];
  if (changed.length === 0) return null;
  return `The fix changes ${changed.join(' and ')}, which twin does not read, so it cannot tell which packages the fix installs.`;
}

async function unreadChanges({ input, project }: Situation, program: string): Promise<string[]> {
  const differs = async (name: string, part = (text: string): string => text): Promise<boolean> => {
    const path = posix.join(project.folder, name);
    return part((await input.files.read(path)) ?? '') !== part((await input.capturedFiles.read(path)) ?? '');
  };
  const changed: string[] = [];
  if (program === 'tox' && (await differs('tox.ini', toxDependencies))) changed.push('the deps of tox.ini');
  if (program === 'hatch' && (await differs('pyproject.toml', hatchEnvironments)))
    changed.push('tool.hatch.envs');
  if (program === 'hatch' && (await differs('hatch.toml'))) changed.push('hatch.toml');
  if (program === 'pdm' && (await differs('pyproject.toml', pdmPackages)))
    changed.push("tool.pdm's packages");
  for (const name of lockfileOf(project) ? [] : UNREAD_FILES) if (await differs(name)) changed.push(name);
  return changed;
}

function toxDependencies(text: string): string {
  return String(text.match(/^deps *=.*(?:\r?\n[ \t].*)*/gm));
}

function hatchEnvironments(text: string): string {
  return JSON.stringify(tableAt(parseToml(text, 'pyproject.toml'), 'tool', 'hatch', 'envs'));
}

function pdmPackages(text: string): string {
  const pdm = tableAt(parseToml(text, 'pyproject.toml'), 'tool', 'pdm');
  return JSON.stringify([pdm['dev-dependencies'], pdm.resolution]);
}
