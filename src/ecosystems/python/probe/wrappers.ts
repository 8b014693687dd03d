import { join } from 'node:path';
import type { HostProject } from '../../ecosystem.js';
import { readText } from '../../host.js';
import { programName } from '../../paths.js';
import { commandInvocation, optionValues, pythonInvocation, splitScript, wordsOf } from '../command.js';
import { namesIn } from './host-files.js';
import { shebangOf } from './launchers.js';

/** The words of the Python command that the reporter's command runs, itself or through make or a script. */
export async function innerInvocation(host: HostProject): Promise<string[]> {
  const direct = commandInvocation(host.argv);
  if (direct.length > 0) return withActivation(wordsOf(host.argv), direct);
  const script = /^g?make$/.test(programName(host.argv[0] ?? ''))
    ? await makeRecipe(host)
    : await shellScript(host);
  const words = script
    .split(/\r?\n/)
    .filter((line) => !/^\s*(?:#|@?echo\b)/.test(line))
    .flatMap((line) => splitScript(line.replace(/^\s*[@+-]*/, '')));
  return withActivation(words, pythonInvocation(words));
}

/** After `. venv/bin/activate`, a bare name means that environment's program. */
function withActivation(words: string[], [program, ...rest]: string[]): string[] {
  if (program === undefined) return [];
  const script = words
    .slice(0, words.length - rest.length)
    .find((word) => /[/\\]activate(?:\.\w+)?$/.test(word));
  const isActivated = script && !/[/\\]/.test(program) && !['uv', 'poetry', 'tox'].includes(program);
  return [isActivated ? script.replace(/activate(?:\.\w+)?$/, 'python') : program, ...rest];
}

async function shellScript({ argv, cwd }: HostProject): Promise<string> {
  const file = /^(?:ba|z|da)?sh$/.test(programName(argv[0] ?? '')) ? argv[1] : argv[0];
  if (!file || (file === argv[0] && !file.includes('/'))) return '';
  const path = file.startsWith('/') ? file : join(cwd, file);
  const isShell = file !== argv[0] || /sh$/.test((await shebangOf(path))?.at(-1) ?? '');
  return (isShell && (await readText(path))) || '';
}

/** The target's recipe, then its prerequisites', with plain variables filled in. `make -n` could run commands. */
async function makeRecipe({ argv, cwd, env }: HostProject): Promise<string> {
  const [inner = '.'] = optionValues(argv, '-C');
  const name = (await namesIn(join(cwd, inner))).find((file) => /^(?:GNU)?makefile$/i.test(file));
  const text = (name && (await readText(join(cwd, inner, name)))?.replaceAll('\r', '')) || '';
  const variables = new Map<string, string>();
  for (const [, key = '', operator, value = ''] of text.matchAll(/^(?:export )?(\w+) *([:?]?)=(.*)/gm)) {
    variables.set(key, (operator === '?' && env[key]) || value.trim());
  }
  for (const [, key = '', value = ''] of argv.join('\n').matchAll(/^(\w+)=(.*)/gm)) variables.set(key, value);
  const rules = [...text.matchAll(/^(\w[\w ./-]*):(?!=)(.*)((?:\n\t.*)*)/gm)];
  const asked = argv
    .slice(1)
    .filter((word) => rules.some(([, targets]) => targets?.split(' ').includes(word)));
  const targets = new Set(asked.length > 0 ? asked : rules[0]?.[1]?.split(' '));
  let recipe = '';
  for (const target of targets) {
    const [, , prerequisites = '', lines = ''] =
      rules.find(([, names]) => names?.split(' ').includes(target)) ?? [];
    recipe += lines;
    for (const prerequisite of splitScript(prerequisites)) targets.add(prerequisite);
  }
  for (let depth = 0; depth < 3; depth++) {
    recipe = recipe.replace(/\$[({](\w+)[)}]/g, (_, key: string) => variables.get(key) ?? env[key] ?? '');
  }
  return recipe;
}
