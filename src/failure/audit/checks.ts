import { groupBy } from '../collections.js';
import { closingOf, compact, SHORT_STRING, type Source, tokensOf } from './source.js';

/** Calls that assert. */
const ASSERTS =
  /(?<![\w$.])(?:(?:self|Assert\w*|chai|np\.testing)\.)?(?:(?:debug_)?assert\w*(?:\.\w+)*!?(?= ?[(\w[{"-])|expect(?:\.soft)?(?=\()|(?:check|verify|expect|must|ensure)\w*(?=\()|require\(" *"\)\.(?:\w*[eE]qual|ok|match|throws)|require\.[A-Z]\w*|(?:ASSERT|EXPECT|CHECK|REQUIRE)\w*(?=\()|(?:deep|strict|deepStrict)Equal(?=\()|(?:equal|ok)(?=\()|t\.(?:assert\.\w+|is|not\w*|ok|true|false|truthy|falsy|like|same|match|regex|snapshot|throws\w*|\w*[eE]quals?)(?=\()|[\w.]{1,80}(?:\([^()]{0,200}\))?\.should\b)/;
/** Statements that fail outright: the condition above them is the check. */
const FAILS =
  /\b(?:[tb]\.(?:Error|Fatal|Fail|fail)\w*\(|(?:self|pytest)\.fail\(|throw new \w*Error\b|raise \w+|panic!?\(|return Err\(|bail!\(|process\.exitCode ?= ?[1-9]|(?:process|sys|os|System)\.[eE]xit\((?!0?\))|exit [1-9])/;
const CHECK = new RegExp(`(${FAILS.source})|${ASSERTS.source}`, 'g');
const ALWAYS_TRUE =
  /(?:\|\||\bor) ?(?:true|True|1)\b(?! ?[=!<>])|(?:\(|^assert )(?:true|True) ?(?:\|\||or\b)/;
const ANY_VALUE =
  /toBeDefined|not\.to(?:Be(?:Null|Undefined)|Throw)|doesNotThrow|expect\.anything|NotNull|IsNotNone|is not None|!==? ?(?:undefined|null)|\(typeof |^assert isinstance|assertIsInstance|toBeTypeOf|toBeInstanceOf|\(expect\.any\(\w+\)\)$|\(Array\.isArray\([^=]*\)$|\.be\.an?\(|\.(?:exist|be\.ok)$|[mM]atch\(\/\.[*+]?\/\)/;
const TRUTHY =
  /toBeTruthy|^(?:assert(?:\.ok|True|!)?|self\.assertTrue|t\.(?:ok|truthy))[( ](?![^"']*(?:[=!]=|[<>]| is | in ))/;
const DEFINITION = /\b(?:function|def|func|fn|void|import|const|let|var|from) +$/;

const VOCABULARY =
  /^(?:assert\w*|expect|self|t|if|to|be|is|not|ok|eq|new|throw|raise|process|exit\w*|should|await|deep|strict|to[A-Z]\w*|\w*[eE]quals?|\w*Errorf?|Fatalf?|true|false|True|False|null|None|undefined|nil)$/;

/** An assertion, or a statement that fails under a condition. */
export interface Check {
  text: string;
  /** The same for the same check in another layout. */
  key: string;
  at: number;
  firstLine: number;
  lastLine: number;
}

export function checksIn(source: Source): Check[] {
  const { structure, code } = source;
  const checks = [];
  let line = 1;
  let counted = 0;
  for (const match of structure.matchAll(CHECK)) {
    const at = match.index;
    if (DEFINITION.test(structure.slice(Math.max(0, at - 12), at))) continue;
    line += lineBreaks(structure.slice(counted, at));
    counted = at;
    const statement = code.slice(at, endOfStatement(structure, at));
    const condition = match[1] ? conditionAbove(source, at) : '';
    const text = `${condition}${statement}`;
    checks.push({
      text,
      key: compact(text),
      at,
      firstLine: line - lineBreaks(condition),
      lastLine: line + lineBreaks(statement),
    });
  }
  return checks;
}

/** The names and values that a check is about. */
export function subjectsOf(text: string): string[] {
  return tokensOf(text).filter((token) => !VOCABULARY.test(token));
}

/** Whether a check holds whatever the code under test does. `lines` may define the variables in it. */
export function isTautology(check: Check, lines: string[]): boolean {
  const text = withVariables(check, lines);
  const [first, second] = operandsOf(text);
  const code = text.replace(SHORT_STRING, (string) => (string.includes('{') ? string : ''));
  const isConstant = subjectsOf(code).every((token) => /^-?\d/.test(token));
  const hasNoMatcher = /^expect\(/.test(text) && !/\)\s*\./.test(text);
  // In Python, brackets around a condition and its message make a tuple, which is always true.
  const isTuple =
    /^assert \(/.test(text) && /,f?"[^"]*"\)$/.test(compact(text)) && closingOf(code, 0) === code.length;
  return (
    isConstant ||
    hasNoMatcher ||
    isTuple ||
    (first !== undefined && first === second) ||
    ALWAYS_TRUE.test(text)
  );
}

/** Whether a check that compared values now asks only that there is one. */
export function onlyChecksPresence(now: Check, old: Check, lines: string[]): boolean {
  const compared = operandsOf(old.text);
  if (compared.length < 2 || ANY_VALUE.test(old.text) || TRUTHY.test(old.text)) return false;
  const [subject = '', ...others] = operandsOf(withVariables(now, lines));
  // A predicate such as `isSameDay(a, b)` is a comparison of its own.
  const isPlainValue = compared.includes(subject) || /^[\w$.]+$/.test(subject);
  return (
    ANY_VALUE.test(now.text) ||
    (TRUTHY.test(now.text) && isPlainValue && others.every((message) => message.startsWith('"')))
  );
}

/** A check with each variable replaced by its value, where one of `lines` sets it for good. */
function withVariables({ text }: Check, lines: string[]): string {
  const assignments = groupBy(
    lines,
    (line) => /^(?:(?:const|let|var) )?(\w+) [-+:]?= /.exec(line)?.[1] ?? '',
  );
  return text.replace(/(?<![.\w])\w+(?![.\w([])/g, (name) => {
    const [only = '', ...more] = assignments.get(name) ?? [];
    const value = /^(?:const )?\w+ :?= (.{1,300}?);?$/.exec(only)?.[1];
    // A collection or object may be changed in place, and an open bracket goes on below.
    return value && more.length === 0 && !/[[({,]$|^[[{]|^new /.test(value) ? value : name;
  });
}

/** Whether a check was turned into its opposite. */
export function isInverse(now: Check, old: Check): boolean {
  const positive = (text: string): string =>
    compact(
      text
        .replace(/\.not\b|\bnot |!(?![=(])/g, '')
        .replace(/not(?=[A-Z])|Not(?=[A-Z])/g, '')
        .replace(/!=/g, '==')
        .replace(/_ne\b/, '_eq')
        .replace(/\bt\.not\(/, 't.is(')
        .replace(/(?<=assert_?|\.)false\b|false(?=\)?$)/gi, 'true')
        .replace(/falsy/gi, 'truthy'),
    ).toLowerCase();
  return now.key.toLowerCase() !== old.key.toLowerCase() && positive(now.text) === positive(old.text);
}

/** The two sides of a comparison, however it is spelled. */
function operandsOf(text: string): string[] {
  const flat = text.replace(/\)\s*\.(?:not\.)?(?:to|is)[\w.]*\(/, ',').replace(/^assert (?!\()/, 'assert(');
  const operands = [''];
  let depth = 0;
  for (const part of flat.slice(flat.indexOf('(') + 1).split(/([()[\]{},]|[=!]==?| is (?:not )?)/)) {
    if (/^[([{]$/.test(part)) depth++;
    if (/^[)\]}]$/.test(part) && --depth < 0) break;
    if (depth === 0 && /^(?:,|[=!]==?| is (?:not )?)$/.test(part)) operands.push('');
    else operands[operands.length - 1] += part;
  }
  return operands.map(compact).filter(Boolean);
}

function conditionAbove({ structure, code }: Source, at: number): string {
  const start = Math.max(0, at - 600);
  const found = [...structure.slice(start, at).matchAll(/\bif\b/g)].at(-1);
  const from = start + (found?.index ?? 0);
  const between = structure.slice(from, at);
  return found &&
    lineBreaks(between) <= 4 &&
    between.split('}').length <= Math.max(1, between.split('{').length - 1)
    ? code.slice(from, at)
    : '';
}

function endOfStatement(structure: string, start: number): number {
  let depth = 0;
  const limit = Math.min(structure.length, start + 20_000);
  for (let at = start; at < limit; at++) {
    const character = structure.charAt(at);
    if ('([{'.includes(character)) depth++;
    else if (')]}'.includes(character) && --depth < 0) return at;
    else if (
      depth === 0 &&
      (character === ';' || (character === '\n' && !/^\s*\./.test(structure.slice(at, at + 80))))
    )
      return at;
  }
  return limit;
}

function lineBreaks(text: string): number {
  return text.split('\n').length - 1;
}
