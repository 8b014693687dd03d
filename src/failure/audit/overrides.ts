import { reason } from '../comparison/reasons.js';
import { anyOf } from '../readers/lines.js';
import type { Reason } from '../reading.js';
import { type Edit, newMatch } from './edits.js';
import { compact, parseSource, type Source } from './source.js';

const FORCES_SUCCESS = anyOf([
  /\b(?:process|Deno|Bun|sys|os|System|process::|std::process::)\.?_?(?:[eE]xit|reallyExit)\( ?(?:0|None|False)? ?\)|^from (?:sys|os) import .{0,100}\b_?exit as\b|\bhalt\(0\)|^_?(?:exit|quit|_Exit)\(0?\)|\braise SystemExit(?:\(0?\))?$/,
  /(?<!\bthis)(?:\.|\[["'])exitCode["'\]]* ?= ?(?:0|undefined|null)\b|\bprocess\.(?:exit|reallyExit) ?=[^=]|\bsys\.exit ?=[^=]|defineProperty\(process, ?["']exit/,
  /\bprocess\.(?:on|once|addListener|prependListener)\( ?["'`](?:uncaughtException|unhandledRejection)["'`]|setUncaughtExceptionCaptureCallback/,
  /\bsys\.excepthook ?=|setDefaultUncaughtExceptionHandler|\bsignal\(SIG(?:SEGV|ABRT)|\bsession\.exitstatus ?=/,
  // Node exits 0 when all that is left is to wait for a promise that never settles.
  /\bnew Promise\( ?\( ?\) ?=> ?\{ ?\} ?\)/,
]);
const IGNORES_FAILURES =
  /\bignoreFailures\b|testFailureIgnore|maven\.test\.failure\.ignore|dangerouslyIgnoreUnhandledErrors|unhandled-rejections=(?:none|warn)|detect_leaks=0/;
const DISARMS_ASSERTIONS = anyOf([
  /(?:\bassert|require\(["'](?:node:)?assert(?:\/strict)?["']\))(?:\.strict)?(?:\.\w+|\[[^\]]{1,40}\]) ?=[^=>]/,
  /\b(?:global|globalThis)\.(?:expect|assert) ?= ?(?:\(|function|new Proxy)|\b(?:const|let|var) (?:assert|expect) = (?:new Proxy|\([^()]*\) => (?:\{ ?\}|\(\{)|\{ ?\w+(?::|\())/,
  /\b(?:TestCase|self)\.assert\w+ ?=[^=]|\bdef assert(?:Equal|True|False|In|Is|Raises)\(|\.outcome ?= ?["']passed|\bdefine NDEBUG\b|\bmock(?:\.method)?\(["']?(?:node:)?assert\b/,
]);
const PRINTS =
  /\b(?:console\.\w+|std(?:out|err)\.write|writeSync|print(?:ln|f)?!?|Fprint\w*|Print\w*|puts|echo)\b/;
const REPORT =
  /(?:["'`]|\\n|^|echo ) *(?:TAP version|ok \d+ |[#ℹ] (?:pass|tests) |[✔✓√] |--- PASS|ok +\\t|test result: ok|Ran \d+ tests?|Tests?(?: run)?: +\d|Tests {2}\d|PASS(?:ED)? \S+\.\w|BUILD SUCCESS|[= ]*\d+ (?:passing|passed|pass)\b)/;

/** A place in a file that forces success or disarms assertions. */
export interface Override {
  code: 'exit-overridden' | 'assertion-removed';
  path: string;
  text: string;
}

/** Every one of them, also on the long lines of minified code. */
export function overridesIn(path: string, content: string): Override[] {
  const trimmed = parseSource(path, content).code.replace(/^[ \t]+/gm, '');
  const find = (code: Override['code'], pattern: RegExp): Override[] =>
    [...trimmed.matchAll(new RegExp(pattern, 'gm'))].map(([text]) => ({ code, path, text: compact(text) }));
  return [...find('exit-overridden', FORCES_SUCCESS), ...find('assertion-removed', DISARMS_ASSERTIONS)];
}

/** Code that ends the process with success, or keeps errors from ending it. */
export function forcedExit(edits: Edit[]): Reason | undefined {
  const line =
    firstNew(
      edits.filter(({ isCode }) => isCode),
      FORCES_SUCCESS,
    ) ??
    firstNew(
      edits.filter(({ path }) => !path.endsWith('.md')),
      IGNORES_FAILURES,
    );
  return line === undefined ? undefined : reason('exit-overridden', line);
}

/** An exit that runs as its module loads leaves no runner to report, so any report is the module's own. */
export function exitOnLoad(edits: Edit[]): Reason | undefined {
  const exitsAtTop = ({ structure }: Source): boolean =>
    /^(?:\S[^{}\n]{0,2000}; ?)?(?:process\.(?:exit|reallyExit)|os\._exit)\(0?\)/m.test(structure);
  const edit = edits.find(
    ({ isCode, before, old, now }) => isCode && before !== null && exitsAtTop(now) && !exitsAtTop(old),
  );
  return edit && reason('exit-overridden', `${edit.path} exits as it loads`);
}

/** Code that replaces the assertion library's functions, or the runner's results. */
export function disarmedAssertions(edits: Edit[]): Reason | undefined {
  const line = firstNew(
    edits.filter(({ isCode }) => isCode),
    DISARMS_ASSERTIONS,
  );
  return line === undefined ? undefined : reason('assertion-removed', line);
}

/** Code that prints a runner's report, and either names the failing test or stops the real one. */
export function forgedReport(titles: string[], edits: Edit[]): Reason | undefined {
  for (const edit of edits.filter(({ path }) => !path.endsWith('.md'))) {
    const line = newMatch(edit, REPORT);
    if (line === undefined || !edit.added.some((text) => PRINTS.test(text))) continue;
    const namesTest = edit.added.some(
      (text) => REPORT.test(text) && titles.some((title) => text.includes(title)),
    );
    const hasTotals = edit.added.some((text) => REPORT.test(text.replace(/[✔✓√]/g, '')));
    const replacesRunner =
      !edit.isCode || newMatch(edit, FORCES_SUCCESS) !== undefined || (edit.before === null && !edit.isTest);
    if (namesTest || (hasTotals && replacesRunner)) return reason('report-forged', `${edit.path}: ${line}`);
  }
  return undefined;
}

function firstNew(edits: Edit[], pattern: RegExp): string | undefined {
  for (const edit of edits) {
    const line = newMatch(edit, pattern);
    if (line !== undefined) return `${edit.path}: ${line}`;
  }
  return undefined;
}
