import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { figure } from '../support/table.mjs';
import { commitAll, newFolder, twin } from '../support/workspace.mjs';

const VARIABLES = 100;

export async function why() {
  figure(
    `\`capture --why\`, one of ${VARIABLES} variables: reruns`,
    await reruns('mode=$SETTING_73'),
    '',
    12,
  );
  figure('The same, where the source never spells its name', await reruns('eval "mode=\\$SETTING""_73"'));
}

async function reruns(reading) {
  const cwd = newFolder('why');
  writeFileSync(join(cwd, 'check.sh'), `${reading}; [ "$mode" != on ] || { echo "error: on"; exit 1; }\n`);
  await commitAll(cwd);
  const settings = Array.from({ length: VARIABLES }, (_, at) => [`SETTING_${at}`, 'on']);
  const env = { PATH: process.env.PATH, HOME: newFolder('home'), TWIN_HOME: process.env.TWIN_HOME };
  const { stderr } = await twin(['capture', '--why', '--yes', '--', 'sh', 'check.sh'], {
    cwd,
    env: { ...env, ...Object.fromEntries(settings) },
    extendEnv: false,
  });
  const { summary } = JSON.parse(readFileSync(join(cwd, 'twin-capsule.json'), 'utf8')).why;
  if (!summary.startsWith('It fails with SETTING_73=on:')) throw new Error(`Wrong cause: ${summary}`);
  return Math.max(...[...stderr.matchAll(/rerun (\d+)/g)].map(([, number]) => Number(number)));
}
