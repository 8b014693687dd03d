export type Result = 'fail' | 'pass' | 'unresolved';

// How far the search steps aside from a point that cannot be judged.
const MAX_DETOURS = 6;
const MAX_DOUBTFUL = 4;

interface SetSearch<Item> {
  /** Cheapest first. All of them together fail, and none at all passes. */
  items: readonly Item[];
  /** How many items at the start are cheap: they are tried first, and side by side. */
  cheap: number;
  width: number;
  /** May be asked the same twice, so it should remember. Sets keep the order of `items`. */
  test(set: Item[]): Promise<Result>;
}

/**
 * A failing set from which no member can be dropped. Each round finds the shortest prefix that fails
 * together with the members found so far: its last item is one more. That costs about log2(n) trials a member.
 */
export async function minimalFailingSet<Item>(search: SetSearch<Item>): Promise<Item[]> {
  const { items, cheap, width, test } = search;
  let needed: Item[] = [];
  let end = items.length;
  while (end > 0 && (needed.length === 0 || (await test(needed)) !== 'fail')) {
    const found = needed;
    const judge = (length: number): Promise<Result> => test([...items.slice(0, length), ...found]);
    let start = 0;
    if (cheap > 0 && cheap < end) {
      const result = await judge(cheap);
      if (result === 'fail') end = cheap;
      if (result === 'pass') start = cheap;
    }
    const { failing } = await findBoundary(start, end, judge, end <= cheap ? width : 1);
    end = failing - 1;
    needed = [...items.slice(end, failing), ...needed];
  }
  return withoutSpareMembers(needed, test);
}

/**
 * Between a point that does not fail and a later one that does, the closest such pair. They are
 * neighbours unless the points between them are unresolved.
 */
export async function findBoundary(
  start: number,
  end: number,
  judge: (point: number) => Promise<Result>,
  width = 1,
): Promise<{ passing: number; failing: number }> {
  let [passing, failing] = [start, end];
  const unresolved = new Set<number>();
  for (let detours = 0; detours <= MAX_DETOURS; ) {
    const open = range(passing + 1, failing).filter((point) => !unresolved.has(point));
    if (open.length === 0) break;
    const points = detours > 0 ? [detour(open, detours)] : spread(open, width);
    const results = await allOf(points.map(judge));
    failing = points.find((_, at) => results[at] === 'fail') ?? failing;
    passing = points.findLast((point, at) => results[at] === 'pass' && point < failing) ?? passing;
    for (const [at, point] of points.entries()) if (results[at] === 'unresolved') unresolved.add(point);
    detours = results.every((result) => result === 'unresolved') ? detours + 1 : 0;
  }
  return { passing, failing };
}

/** Like `Promise.all`, but nothing is still running when it rejects. */
async function allOf<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}

/** Members that only work as a group, such as a package and its plug-in, can also only go as a group. */
async function withoutSpareMembers<Item>(set: Item[], test: SetSearch<Item>['test']): Promise<Item[]> {
  if (set.length <= 1) return set;
  const without = (group: Item[]): Item[] => set.filter((item) => !group.includes(item));
  const doubtful: Item[] = [];
  for (const item of set.toReversed()) {
    const result = await test(without([item]));
    if (result === 'fail') return withoutSpareMembers(without([item]), test);
    if (result === 'unresolved') doubtful.push(item);
  }
  const few = doubtful.slice(0, MAX_DOUBTFUL);
  const pairs = few.flatMap((one, at) => few.slice(at + 1).map((other) => [one, other]));
  for (const group of doubtful.length > 1 ? [doubtful, ...pairs] : []) {
    const rest = without(group);
    if (rest.length > 0 && (await test(rest)) === 'fail') return withoutSpareMembers(rest, test);
  }
  return set;
}

function spread(points: number[], count: number): number[] {
  const chosen = range(1, count + 1).map((nth) => points[Math.floor((points.length * nth) / (count + 1))]);
  return [...new Set(chosen.filter((point) => point !== undefined))];
}

/** Unresolved points come in runs, so each detour goes further from the middle, on alternating sides. */
function detour(points: number[], nth: number): number {
  const share = nth > MAX_DETOURS - 2 ? 0 : 0.5 ** (Math.ceil(nth / 2) + 1);
  const offset = Math.floor(points.length * share);
  return points.at(nth % 2 === 1 ? offset : -1 - offset) ?? 0;
}

function range(from: number, to: number): number[] {
  return Array.from({ length: Math.max(0, to - from) }, (_, at) => from + at);
}
