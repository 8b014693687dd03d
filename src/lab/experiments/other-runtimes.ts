import type { VerifyOptions } from '../../runs/options.js';
import { usageError } from '../../support/errors.js';
import { inEnvironment, type Scenario } from '../attempts/scenario.js';
import { buildEnvironment } from '../environment/build.js';
import { supplyToolchains } from '../environment/toolchains.js';
import type { Lab } from '../lab.js';
import { LabFailure } from '../lab-failure.js';
import { parseRuntime, RUNTIMES, supportedRuntimes } from '../runtimes.js';

/** The releases to check a fix on, each as `node 18.20.8`. What the project supports is read before the fix. */
export async function findRuntimes(lab: Lab, baseline: Scenario, options: VerifyOptions): Promise<string[]> {
  const { subject, toolchains } = baseline.environment;
  const used = [...toolchains.keys()];
  const named = (options.runtimes ?? []).map((text) => parseRuntime(text, RUNTIMES));
  const [unused] = named.find(([name]) => !used.includes(name)) ?? [];
  if (unused)
    throw usageError(
      `the command does not use ${unused}`,
      `It runs on ${used.filter((name) => RUNTIMES.includes(name)).join(', ') || 'no runtime of twin'}.`,
    );
  const step = { id: 'find-runtimes', title: 'find the supported runtimes' };
  const declared = options.across
    ? await lab.journal.orFailStep(step, () =>
        supportedRuntimes(lab, subject.capsule, subject.snapshot.tree, used),
      )
    : [];
  const releases: string[] = [];
  for (const [name, version] of [...declared, ...named]) {
    const toolchain = (await supplyToolchains(lab, [{ name, version }])).get(name);
    // The nearest release would answer another question than was asked.
    if (!toolchain || toolchain.notes.length > 0)
      throw new LabFailure(
        'setup-failed',
        `${name} ${version} is not to be had. Name the runtimes to check.`,
      );
    releases.push(`${name} ${toolchain.version}`);
  }
  return [...new Set(releases)];
}

/** The same tree and values, installed afresh on another release. */
export async function onOtherRuntime(lab: Lab, like: Scenario, runtime: string): Promise<Scenario> {
  const [name = '', version = ''] = runtime.split(' ');
  const { subject } = like.environment;
  const capsule = { ...subject.capsule, runtimes: { ...subject.capsule.runtimes, [name]: version } };
  const quiet = { ...lab, journal: lab.journal.quiet() };
  const environment = await buildEnvironment(quiet, { ...subject, capsule, toolchains: undefined }).catch(
    (error) => {
      if (!(error instanceof LabFailure) || error.code !== 'setup-failed') throw error;
      throw new LabFailure(error.code, `on ${runtime}, ${error.message}`);
    },
  );
  return inEnvironment(like, environment);
}
