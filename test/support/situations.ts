import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from '@lydell/node-pty';
import { execa } from 'execa';
import { expect } from 'vitest';
import { networkSettings, readCase } from './cases.js';
import { commitAll, git, scratch, twinBin, twinEnv } from './twin.js';

export const AS_ROOT = ['unshare', '--user', '--map-root-user', '--mount'];
export const AS_ORDINARY = ['unshare', '--user', '--map-user=1000', '--map-group=1000'];

/**
 * Captures as a reporter would: `how` is shell text that runs first, in the same shell, with a home folder of
 * its own. `as` starts that shell, and `terminal` is the size of one to run it on.
 */
export async function captureAfter(
  repo,
  how,
  command,
  { options = [], as = [], terminal, env = {}, input } = {},
) {
  const [capsule, home] = [join(scratch(), 'capsule.json'), scratch()];
  const capture = [
    process.execPath,
    twinBin,
    'capture',
    '--yes',
    '-o',
    capsule,
    ...options,
    '--',
    ...command,
  ];
  // Without a command after it, bash would become twin, which then could not see the shell's limits.
  const [program, ...args] = [...as, 'bash', '-ec', `${how}\n"$@"; :`, 'bash', ...capture];
  const settings = {
    cwd: repo,
    env: { PATH: process.env.PATH, HOME: home, ...networkSettings, ...twinEnv, ...env },
  };
  const printed = terminal
    ? await onTerminal(program, args, { ...settings, cols: terminal.columns, rows: terminal.rows })
    : (await execa(program, args, { ...settings, extendEnv: false, all: true, input: input ?? '' })).all;
  const text = readFileSync(capsule, 'utf8');
  return { repo, capsule, home, printed, text, data: JSON.parse(text) };
}

/** A folder with case.json, repo/, fix.patch and wrong.patch, captured on its failing side with `--why`. */
export async function stageSituation(folder, { how, ...settings } = {}) {
  const spec = readCase(folder);
  const repo = join(scratch(), 'repo');
  cpSync(join(folder, 'repo'), repo, { recursive: true });
  await git(repo, 'init', '-q', '-b', 'main');
  const run = (line) => execa('sh', ['-ec', line], { cwd: repo, env: settings.env });
  for (const line of spec.setup) await run(line);
  await commitAll(repo, 'Start');
  for (const line of spec.drift ?? []) await run(line);
  const env = { ...spec.bad?.env, ...settings.env };
  const staged = await captureAfter(repo, how ?? spec.how ?? '', spec.command, {
    options: ['--why'],
    ...settings,
    env,
  });
  expect(staged.data.command.failure?.outputTail ?? staged.printed).toContain(spec.failureContains);
  return { ...staged, spec, patch: (name) => join(folder, `${name}.patch`) };
}

/** Shell text that moves to a copy of the project on tmpfs, where `folder` lists `names` in that order. */
export function listedInOrder(folder, names) {
  const fill = (order) =>
    `rm ${folder}/*; for name in ${order.join(' ')}; do cp "$from/${folder}/$name" ${folder}; done`;
  return `from=$PWD; mount -t tmpfs tmpfs "$HOME"; cp -a . "$HOME/copy"; cd "$HOME/copy"
${fill(names)}
[ "$(ls -U ${folder} | xargs)" = "${names.join(' ')}" ] || { ${fill(names.toReversed())}; }`;
}

function onTerminal(program, args, options) {
  const terminal = spawn(program, args, options);
  let printed = '';
  terminal.onData((text) => {
    printed += text;
  });
  return new Promise((resolve) => terminal.onExit(() => resolve(printed)));
}
