import { isRecord } from '../../support/shapes.js';

/** A file as settings that can each be left out. */
export interface FileParts {
  count: number;
  /** The text with only the parts of these numbers, and what they need around them. */
  keeping(chosen: number[]): string;
}

export function partsOf(text: string): FileParts {
  try {
    const data: unknown = JSON.parse(text);
    if (isRecord(data)) return valuesOf(data);
  } catch {
    // It is not JSON.
  }
  return linesOf(text);
}

function valuesOf(data: Record<string, unknown>): FileParts {
  const isBranch = (value: unknown): value is Record<string, unknown> =>
    isRecord(value) && !Array.isArray(value) && Object.keys(value).length > 0;
  const countIn = (value: unknown): number =>
    isBranch(value) ? Object.values(value).reduce((sum: number, each) => sum + countIn(each), 0) : 1;
  return {
    count: countIn(data),
    keeping(chosen) {
      let next = 0;
      const prune = (value: unknown): unknown => {
        if (!isBranch(value)) return chosen.includes(next++) ? value : undefined;
        const kept = Object.entries(value).map(([key, each]) => [key, prune(each)]);
        return kept.some(([, each]) => each !== undefined) ? Object.fromEntries(kept) : undefined;
      };
      return `${JSON.stringify(prune(data) ?? {}, null, 2)}\n`;
    },
  };
}

/** A line keeps its `[section]`, the less indented lines that it stands under, and their closing tags. */
function linesOf(text: string): FileParts {
  const lines = text.split(/(?<=\n)/).filter((line) => line.trim() !== '');
  const parents = new Map<number, number>();
  const closers = new Map<number, number>();
  const open: { at: number; depth: number }[] = [];
  for (const [at, line] of lines.entries()) {
    const depth = /^\s*\[.*\]\s*$/.test(line) ? -1 : line.search(/\S/);
    const closed = open.splice(open.findLastIndex((outer) => outer.depth < depth) + 1)[0];
    if (closed && /^\s*(?:<\/|[}\])])/.test(line)) closers.set(closed.at, at);
    else {
      const parent = open.at(-1);
      if (parent) parents.set(at, parent.at);
      open.push({ at, depth });
    }
  }
  const isFrame = new Set([...parents.values(), ...closers.values()]);
  const parts = [...lines.keys()].filter((at) => !isFrame.has(at));
  return {
    count: parts.length,
    keeping(chosen) {
      const kept = new Set(chosen.map((number) => parts[number]));
      for (const at of kept) if (at !== undefined) kept.add(parents.get(at)).add(closers.get(at));
      return lines.filter((_, at) => kept.has(at)).join('');
    },
  };
}
