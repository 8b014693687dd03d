import { blockAfter, indentedAfter, indentOf, type Outline } from '../../../output/lines.js';
import { withForwardSlashes } from '../../../output/path-text.js';
import type { Finding, Reader } from '../../../output/reader.js';
import { NAME_SEPARATOR, type TestResult } from '../../../output/reading.js';
import { isFileName } from './node-test.js';
import { followsInnerPlan, POINT, SUBTEST, yamlFields } from './tap-syntax.js';

const FILE = /^\u200b? FAIL \u200b? (\S+)/;
const ASSERTION = /^ ?✖ (.+)$/;
const TOTALS = /^Asserts: {2}.*\d/;
/** Version 16 marks the failing line of source in the margin. */
const AFTER_ASSERTION = /^(?!> +\d+ \|) ?\S|🌈/u;
const PLACE = /^ +\S.*:\d+:\d+$/;
const FIELD = /^(\w+):(?: (.*))?$/;
/** Where it failed, and fields that one of the reporters leaves out. */
const NOT_COMPARED = /^(?:at|stack|source|test|compare|tapCaught)$/;

/** What node-tap prints on a terminal. In a pipe it prints TAP. */
export const nodeTap: Reader = {
  opens: /^ ?✖ /,
  reports: TOTALS,
  read(lines) {
    if (!lines.some((line) => TOTALS.test(line))) return null;
    const failures: Finding[] = [];
    let file = '';
    for (const [index, line] of lines.entries()) {
      file = FILE.exec(line)?.[1] ?? file;
      const title = ASSERTION.exec(line)?.[1];
      if (!title) continue;
      const trace = blockAfter(lines, index, (next) => AFTER_ASSERTION.test(next));
      // The summaries repeat each title, at most with its place.
      if (trace.some((next) => next !== '' && !PLACE.test(next)))
        failures.push(readAssertion(title, file, trace));
    }
    return failures.length > 0 ? { failures, runner: { tool: 'tap', countsMore: true } } : null;
  },
};

/** One point of its TAP: a file, a test, or an assertion of the test around it. */
export function readNodeTapPoint(
  lines: string[],
  index: number,
  { title, status }: { title: string; status: TestResult['status'] },
  outline: Outline,
): { test?: TestResult; failure?: Finding; idleFile?: string } {
  const indent = indentOf(lines[index] ?? '');
  const name = outline.nameOf(indent, title);
  const isParent = / # time=/.test(lines[index] ?? '') || followsInnerPlan(lines, index);
  const inner = isParent ? pointsInside(lines, index) : undefined;
  const isFile = indent === 0 && isFileName(title) && inner !== undefined;
  const parent = inner ? name : name.slice(0, -(title.length + NAME_SEPARATOR.length));
  const isAssertion = !inner && parent !== '' && status !== 'skipped' && status !== 'expected-failure';
  const ranNothing = status === 'passed' && inner?.every((line) => / # (?:skip|todo)/i.test(line));
  const test =
    isFile || isAssertion ? undefined : { name, status: ranNothing ? ('skipped' as const) : status };
  if (isFile && status !== 'failed' && !inner?.length) return { idleFile: withForwardSlashes(title) };
  if (status !== 'failed' || inner?.some((line) => /^ *not ok/.test(line))) return { test };

  const trace = lines[index + 1]?.trim() === '---' ? indentedAfter(lines, index) : [];
  const fields = yamlFields(trace, false);
  if (isFile) {
    const detail = ['exitCode', 'signal'].flatMap(
      (key) => fields.get(key)?.map((text) => `${key}: ${text}`) ?? [],
    );
    return { failure: { kind: 'load', name: title, file: title, detail, trace, causeUnknown: true } };
  }
  const detail = assertionDetail(title, fields);
  // An error's message is its point's title, which no passing run will have.
  if (!parent && fields.has('tapCaught')) return { failure: { kind: 'load', name: '', detail, trace } };
  return { test, failure: { kind: 'test', name: parent || title, detail, trace } };
}

/** The points of a parent's subtests. Those before the start of the output may have failed. */
function pointsInside(lines: string[], index: number): string[] {
  const indent = indentOf(lines[index] ?? '');
  const points: string[] = [];
  for (let at = index - 1; at >= 0; at--) {
    const line = lines[at] ?? '';
    if (indentOf(line) <= indent && (SUBTEST.test(line) || POINT.test(line))) return points;
    if (POINT.test(line)) points.push(line);
  }
  return [...points, 'not ok'];
}

/** An assertion's title, diff and other fields, as every reporter of node-tap shows them. */
function assertionDetail(title: string, fields: Map<string, string[]>): string[] {
  const others = [...fields]
    .filter(([key]) => key !== 'diff' && !NOT_COMPARED.test(key))
    .flatMap(([key, [first = '', ...rest]]) => [`${key}: ${first}`, ...rest]);
  return [title, ...(fields.get('diff') ?? []), ...others];
}

/** Version 16 names the test in a field, and later ones before the title. */
function readAssertion(heading: string, file: string, trace: string[]): Finding {
  const fields = fieldsIn(trace);
  const path = heading.split(NAME_SEPARATOR);
  const field = fields.get('test')?.[0]?.replace(file, '').trim();
  const title = field === undefined ? (path.pop() ?? '') : heading;
  const name = field ?? path.join(NAME_SEPARATOR);
  const detail = assertionDetail(title, fields);
  return { kind: 'test', name: name || title, detail, trace, suitesUnknown: fields.has('tapCaught') };
}

function fieldsIn(trace: string[]): Map<string, string[]> {
  const fields = new Map<string, string[]>();
  let value: string[] = [];
  for (const line of trace.filter(Boolean)) {
    const text = line.trim();
    const [, key, first = ''] = (indentOf(line) === 2 && FIELD.exec(text)) || [];
    if (key || text === '--- expected') {
      value = key ? (/^[|>]?[-+]?$/.test(first) ? [] : [first]) : [text];
      fields.set(key ?? 'diff', value);
    } else if (indentOf(line) > 2 || (value === fields.get('diff') && /^[-+@]/.test(text))) value.push(text);
    else value = [];
  }
  return fields;
}
