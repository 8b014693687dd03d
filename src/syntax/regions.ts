// For a file that holds both code and checks: puts the checks of one version into the code of another.
import { type Range, spliced } from './parse.js';

export interface Regions {
  text: string;
  /** Where its checks are. One with a key belongs to a place in the code, as a documentation test does. */
  checks: (Range & { key?: string })[];
  /** Where checks go if it has none. The default is its end. */
  insertAt?: number;
}

/** `code`'s own text where the two have the same checks. */
export function withChecksOf(checks: Regions, code: Regions): string {
  const textOf = ({ text }: Regions, { start, end }: Range): string => text.slice(start, end);
  const isLoose = ({ key }: Regions['checks'][number]): boolean => key === undefined;
  const looseText = (side: Regions): string =>
    side.checks
      .filter(isLoose)
      .map((range) => textOf(side, range))
      .join('\n');
  const placed = code.checks.flatMap((range) => {
    const other = checks.checks.find(({ key }) => key !== undefined && key === range.key);
    return other ? [{ ...range, text: textOf(checks, other) }] : [];
  });
  if (looseText(checks) === looseText(code)) return spliced(code.text, placed);
  const own = code.checks.filter(isLoose);
  const at = own.at(-1)?.end ?? code.insertAt ?? code.text.length;
  const removed = own.map((range) => ({ ...range, text: '' }));
  return spliced(code.text, [
    ...placed,
    ...removed,
    { start: at, end: at, text: `\n${looseText(checks)}\n` },
  ]);
}
