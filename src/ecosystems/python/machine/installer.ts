import { readFileSync } from 'node:fs';
import { TwinError } from '../../../support/errors.js';
import type { Demands } from '../demands.js';
import { indexOptions } from '../index-options.js';
import { places } from '../places.js';
import { admits, formatRequirement, parseRequirements, type Requirement } from '../requirement.js';
import type { Indexes } from './job.js';
import { installedVersions, note, type Outcome, outputOf, run, workFile } from './programs.js';

/** One exact requirement, by version or by URL, for each name. */
export type Resolution = Map<string, Requirement>;

interface ResolveOptions {
  /** Kept wherever the demands allow. */
  preferred: Requirement[];
  /** Left out, whoever asks for them. */
  excluded: string[];
  date?: string;
}

const NETWORK_FAILURE =
  /Failed to (?:fetch|download\b(?! and build))|error sending request|Git operation failed/;

export function isNetworkFailure({ ok, output }: Outcome): boolean {
  return !ok && NETWORK_FAILURE.test(output);
}

/** uv and pip, aimed at the environment and at the indexes. The project's settings for them are not read. */
export class Installer {
  #indexes: Indexes;

  constructor(indexes: Indexes) {
    this.#indexes = indexes;
  }

  /** Installs these and nothing that they depend on. */
  place(requirements: Requirement[]): Outcome {
    const lines = requirements.map((one) =>
      [formatRequirement(one), ...(one.hashes ?? []).map((hash) => `--hash=${hash}`)].join(' '),
    );
    const reinstalls = requirements.flatMap(({ name, url }) => (url ? `--reinstall-package=${name}` : []));
    return this.uv(['install', '--no-deps', '--compile-bytecode', ...reinstalls, '-r', workFile(lines)]);
  }

  placeWithPip(requirements: Requirement[]): Outcome {
    const list = workFile(requirements.map(formatRequirement));
    const options = ['--no-deps', '--no-cache-dir', '--disable-pip-version-check', '--retries=1'];
    return run(places.python, ['-m', 'pip', 'install', ...options, ...this.#indexOptions(), '-r', list]);
  }

  /** Installs, and checks the versions. */
  apply(requirements: Requirement[]): void {
    if (requirements.length === 0) return;
    console.log(outputOf(this.place(requirements), 'The packages could not be installed.'));
    checkInstalled(requirements);
  }

  remove(names: string[]): void {
    if (names.length === 0) return;
    const outcome = run(places.uv, ['pip', 'uninstall', '--no-config', '--python', places.python, ...names]);
    console.log(outputOf(outcome, 'The packages could not be removed.'));
  }

  resolve(demands: Omit<Demands, 'locked'>, options: ResolveOptions): Resolution {
    const { resolution, ...outcome } = this.tryResolve(demands, options);
    outputOf(outcome, 'No set of versions meets the requirements.');
    return resolution;
  }

  tryResolve(
    demands: Omit<Demands, 'locked'>,
    options: ResolveOptions,
  ): Outcome & { resolution: Resolution } {
    const list = (requirements: Requirement[]): string => workFile(requirements.map(formatRequirement));
    const never = options.excluded.map((name) => `${name} ; sys_platform == "none"`);
    // uv takes the versions that it finds in its output file as preferences.
    const result = list(options.preferred);
    const outcome = this.uv([
      ...['compile', '--quiet', '--no-header', '--no-annotate', '-o', result, list(demands.requirements)],
      ...['-c', list(demands.constraints)],
      ...['--override', workFile([...demands.overrides.map(formatRequirement), ...never])],
      ...(options.date ? [`--exclude-newer=${options.date}`] : []),
    ]);
    const lines = outcome.ok ? readFileSync(result, 'utf8').split('\n') : [];
    return { ...outcome, resolution: new Map(parseRequirements(lines).map((one) => [one.name, one])) };
  }

  uv(args: string[]): Outcome {
    // pip and Poetry take the best version of all indexes; uv by itself would stop at the first.
    const options = ['--no-config', '--python', places.python, '--index-strategy=unsafe-best-match'];
    const outcome = run(places.uv, ['pip', ...args, ...options, ...this.#indexOptions()]);
    const { project, findLinks } = this.#indexes;
    const lost = [...project, ...findLinks].find(
      (url) =>
        url.startsWith('http') &&
        isNetworkFailure(outcome) &&
        outcome.output.includes(url.replace(/\/$/, '')),
    );
    if (!lost) return outcome;
    note(`The project's index ${lost} could not be reached, so packages come from the other indexes.`);
    const others = (urls: string[]): string[] => urls.filter((url) => url !== lost);
    this.#indexes = { ...this.#indexes, project: others(project), findLinks: others(findLinks) };
    return this.uv(args);
  }

  #indexOptions(): string[] {
    const { configured, project, findLinks } = this.#indexes;
    return [
      ...indexOptions([...configured, ...project]),
      ...findLinks.map((place) => `--find-links=${place}`),
    ];
  }
}

export function checkInstalled(requirements: Requirement[]): void {
  const installed = installedVersions();
  const wrong = requirements.filter((requirement) => !admits(requirement, installed.get(requirement.name)));
  if (wrong.length === 0) return;
  const lines = wrong.map(
    ({ name, specifier }) =>
      `${name}${specifier} is wanted, but ${installed.get(name) ?? 'no version'} was installed.`,
  );
  throw new TwinError('python-install', lines.join('\n'));
}
