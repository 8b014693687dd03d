import { isSourceFile } from '../../ecosystems/files.js';
import { keyOf, sha256 } from '../../support/hash.js';
import { isText } from '../../support/is-text.js';
import { minimalFailingSet, type Result } from '../bisect/search.js';
import { partsOf } from './file-parts.js';
import type { PrivateFile, PrivateItem, Rerun } from './private-item.js';

const MAX_RUNS = 100;
/** A variable that the source names, among 128, leaves one more run for each side. */
const PLANNED_RUNS = 12;
/** With the runs of the search, a test that fails by chance passes these less than 1 time in 256. */
const CONFIRMING_RUNS = 3;

export type Finding =
  | { kind: 'cause'; items: PrivateItem[]; runsEach: number }
  /** `needs-none`: it fails without them all. `absent`: it does not fail with them all. */
  | { kind: 'needs-none' | 'absent' | 'flaky' | 'too-many' };

class GivenUp extends Error {
  constructor(readonly kind: 'absent' | 'too-many') {
    super(kind);
  }
}

interface Start {
  /** Tried in turn for one that fails. */
  groups: PrivateItem[][];
  /** The first group is what the captured run had, which then counts as a run. */
  hasFailed?: boolean;
  /** The names of the variables that the project's source holds. */
  mentioned: Set<string>;
}

/** The smallest set of items that the failure needs. */
export async function findCause(
  rerun: Rerun,
  { groups, hasFailed = false, mentioned }: Start,
): Promise<Finding> {
  const runs = new Runs(rerun);
  try {
    const bare = await runs.test([]);
    if (bare === 'fail') return { kind: (await runs.fresh([])) === 'fail' ? 'needs-none' : 'flaky' };
    const items = hasFailed ? groups[0] : await firstFailing(runs, groups);
    if (!items?.length) return { kind: 'absent' };
    const needed = await minimalSet(runs, items);
    if (runs.contradict(needed)) return { kind: 'flaky' };
    for (const [at, item] of needed.entries())
      if (item.kind === 'file') needed[at] = await cutDown(runs, item, (file) => needed.with(at, file));

    // Chance would blame any variable, and seldom the very one that the source names.
    const isPlausible = needed.length === 1 && needed.every(({ name }) => mentioned.has(name));
    const left = Math.floor((PLANNED_RUNS - runs.count - Number(hasFailed)) / 2);
    const rounds = isPlausible && left > 0 ? Math.min(CONFIRMING_RUNS, left) : CONFIRMING_RUNS;
    for (let round = 0; round < rounds; round++)
      if ((await runs.fresh(needed)) !== 'fail' || (await runs.fresh([])) !== bare) return { kind: 'flaky' };
    return { kind: 'cause', items: needed, runsEach: rounds + 1 };
  } catch (error) {
    if (error instanceof GivenUp) return { kind: error.kind };
    throw error;
  }
}

async function firstFailing(runs: Runs, groups: PrivateItem[][]): Promise<PrivateItem[] | undefined> {
  for (const group of groups) if ((await runs.test(group)) === 'fail') return group;
  return undefined;
}

function minimalSet(runs: Runs, items: PrivateItem[]): Promise<PrivateItem[]> {
  const firstSearch = runs.count + Math.ceil(Math.log2(items.length)) + 1;
  const test = async (chosen: PrivateItem[]): Promise<Result> => {
    // The search takes it on trust that all of them fail.
    if (runs.count >= firstSearch && !runs.hasSeenFailure && (await runs.test(items)) !== 'fail')
      throw new GivenUp('absent');
    if (runs.count >= MAX_RUNS) throw new GivenUp('too-many');
    return runs.test(chosen);
  };
  return minimalFailingSet({ items, cheap: 0, width: 1, test });
}

/** A program's lines need each other, so it stays whole. Out of runs, the shortest text that failed serves. */
async function cutDown(
  runs: Runs,
  file: PrivateFile,
  among: (file: PrivateFile) => PrivateItem[],
): Promise<PrivateFile> {
  const isProgram = isSourceFile(file.name) && !file.name.startsWith('~/');
  if (isProgram || !isText(file.content)) return file;
  const parts = partsOf(file.content.toString());
  let shortest = file;
  const test = async (chosen: number[]): Promise<Result> => {
    if (runs.count >= MAX_RUNS) return 'unresolved';
    const cut = { ...file, content: Buffer.from(parts.keeping(chosen)) };
    const result = await runs.test(among(cut));
    if (result === 'fail' && (shortest === file || cut.content.length <= shortest.content.length))
      shortest = cut;
    return result;
  };
  if ((await test([])) !== 'fail')
    await minimalFailingSet({ items: [...Array(parts.count).keys()], cheap: 0, width: 1, test });
  const withoutComments = shortest.content.toString().replace(/[ \t]+(?:#|;|\/\/) .*$/gm, '');
  const bare = { ...file, content: Buffer.from(withoutComments) };
  return (await runs.test(among(bare))) === 'fail' ? bare : shortest;
}

class Runs {
  count = 0;
  hasSeenFailure = false;
  private readonly passes: PrivateItem[][] = [];
  private readonly results = new Map<string, Result>();

  constructor(private readonly rerun: Rerun) {}

  async test(items: PrivateItem[]): Promise<Result> {
    const key = keyOf(items.map((item) => [item.name, item.kind === 'file' && sha256(item.content)]));
    const result = this.results.get(key) ?? (await this.fresh(items));
    this.results.set(key, result);
    return result;
  }

  /** Whether a run passed though it had all of these. */
  contradict(needed: PrivateItem[]): boolean {
    return this.passes.some((items) => needed.every((item) => items.includes(item)));
  }

  async fresh(items: PrivateItem[]): Promise<Result> {
    this.count += 1;
    const result = await this.rerun(items);
    if (result === 'pass') this.passes.push(items);
    this.hasSeenFailure ||= result === 'fail';
    return result;
  }
}
