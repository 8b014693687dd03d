import type { Values } from '../../output/reading.js';

const COMPARES =
  /^[-+]|\b(?:expected|received|actual|got|want|wanted|assert|AssertionError|but was)\b|^(?:left|right):| [!=]==? /i;

/** One line that states both values. */
const PAIRS = [
  /expected: ?<(?<expected>.*)> but was: ?<(?<actual>.*)>/,
  /^(?:AssertionError: )?expected (?<actual>.+?) to (?:be|equal|deeply equal|strictly equal|eql) (?<expected>.+)$/,
  /^At index \d+ diff: (?<actual>.+) != (?<expected>.+)$/,
  /^(?:AssertionError: |assert )?(?<actual>.+?) (?:!=|==|is) (?<expected>.+?)(?: : .*)?$/,
  /\b(?:expected|want(?:ed)?):? (?<expected>.+?)[,;]? (?:but )?(?:got|received|was|actual):? (?<actual>.+)$/i,
  /^(?:.*(?:\bgot:?| =) )?(?<actual>.+?)[,;]? (?:but )?(?:want(?:ed)?|expected):? (?<expected>.+)$/i,
];

/** Whether a message compares values. Those count even where they look like times, addresses or paths. */
export function comparesValues(line: string): boolean {
  return COMPARES.test(line);
}

/** What a failing assertion saw, and what it wanted. */
export function valuesIn(detail: string[]): Values | undefined {
  const lines = detail.map((line) => line.slice(0, 600));
  return fromDiff(detail) ?? fromLabels(detail) ?? fromPair(lines);
}

function fromDiff(lines: string[]): Values | undefined {
  const isLegend = (line: string): boolean =>
    /^[-+]{1,3} (?:actual|expected|received|snapshot)\b(?!:)/i.test(line);
  const side = (sign: string): string =>
    lines
      .filter((line) => line.startsWith(sign) && !isLegend(line))
      .map((line) => line.slice(1).trim())
      .join('\n');
  const [plus, minus] = [side('+'), side('-')];
  if (!plus && !minus) return undefined;
  const minusIsActual = lines.some(
    (line) => /- actual|^AssertionError: .* != /.test(line) && !line.startsWith('+ actual'),
  );
  return minusIsActual ? { actual: minus, expected: plus } : { actual: plus, expected: minus };
}

function fromLabels(lines: string[]): Values | undefined {
  const labelled = (label: RegExp): string | undefined =>
    lines.map((line) => label.exec(line)?.[1]).find(Boolean);
  const actual =
    labelled(/^(?:received|actual|got|left|but was)(?: \w+)? *: *(.+)$/i) ?? labelled(/^got +(.+)$/);
  const expected =
    labelled(/^(?:expected|snapshot|want|right)(?: (?!name)\w+)? *: *(.+)$/i) ?? labelled(/^want +(.+)$/);
  return actual && expected ? { actual, expected } : undefined;
}

function fromPair(lines: string[]): Values | undefined {
  for (const line of lines.filter((text) => comparesValues(text) && !text.includes('<…>')).slice(0, 5)) {
    const { actual, expected } = PAIRS.map((pattern) => pattern.exec(line)?.groups).find(Boolean) ?? {};
    // JUnit 4 brackets the part that differs.
    const plain = (value: string): string =>
      line.includes('ComparisonFailure') ? value.replace(/[[\]]/g, '') : value;
    if (actual && expected) return { actual: plain(actual), expected: plain(expected) };
  }
  return undefined;
}
