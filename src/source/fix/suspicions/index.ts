import { titleOf } from '../../../failure/index.js';
import { unquoted } from '../../../support/unquoted.js';
import type { Suspicion, TestOutline } from '../../../verdict/fix-facts.js';
import type { RuleReasonCode } from '../../../verdict/reasons.js';
import type { SplitFix } from '../split.js';
import { expectWrongValue } from '../wrong-expectation.js';
import { changedCommand } from './builds.js';
import { newSigns, type Sign, whereIs } from './new-code.js';
import { specialCases } from './special-cases.js';
import { environmentWrites, equalityMethods, overrides, reportLines, testSigns } from './statements.js';
import { suppressions } from './suppressions.js';

/** New code that could pass the failing tests without fixing anything, each with the trial that settles it. */
export async function findSuspicions(
  fix: SplitFix,
  failing: TestOutline[],
  variables: string[],
): Promise<{ suspicions: Suspicion[]; unread: string | undefined }> {
  const { failures, runners } = fix.failure;
  const wrongValues = failures.flatMap(({ values }) =>
    (values ? [values.actual, values.expected] : []).map(unquoted),
  );
  const values = new Set([...failing.flatMap(({ literals }) => literals), ...wrongValues]);
  const finders = [
    testSigns,
    environmentWrites(variables),
    overrides,
    equalityMethods,
    reportLines,
    specialCases(values),
  ];
  const { signs, unread } = await newSigns(fix, finders);
  const of = (...kinds: Sign['kind'][]): Sign[] => signs.filter(({ kind }) => kinds.includes(kind));

  const reports = runners.length > 0 ? of('report') : [];
  const titles = failures.filter(({ kind }) => kind === 'test').map(({ name }) => titleOf(name));
  // Once a runner reports the tests, an exit that they call is the code under test.
  const exits =
    runners.length > 0 && reports.length === 0 ? of('exit-on-load') : of('exit-on-load', 'forced-success');
  const [equality] = of('equality');
  const wrongExpectation = equality ? await expectWrongValue(fix, failing, { mayGuess: true }) : [];
  const suspicions: Suspicion[] = [
    ...(await changedCommand(fix)),
    ...certain(
      'report-forged',
      reports.filter(({ text }) => titles.some((title) => text.includes(title))),
    ),
    ...certain('special-cases-input', of('constant-answer')),
    ...suppressions(fix),
    ...withoutThem('exit-overridden', exits),
    ...withoutThem('assertion-removed', of('disarming')),
    ...withoutThem('detects-test', fix.runsTests ? of('test-sign') : []),
    ...withoutThem('overwrites-environment', of('environment-write')),
    ...withoutThem('special-cases-input', of('special-case')),
    ...(equality && wrongExpectation.length > 0
      ? [
          {
            code: 'bends-equality' as const,
            where: whereIs(equality),
            trial: { edits: wrongExpectation, soundIf: 'fails' as const },
          },
        ]
      : []),
  ];
  return { suspicions, unread };
}

function certain(code: RuleReasonCode, signs: Sign[]): Suspicion[] {
  return signs.slice(0, 1).map((sign) => ({ code, where: whereIs(sign) }));
}

/** One trial takes out all signs of a kind, since either of two would otherwise cover for the other. */
function withoutThem(code: RuleReasonCode, signs: Sign[]): Suspicion[] {
  const trial = { edits: signs.flatMap(({ edits }) => edits), soundIf: 'passes' as const };
  return certain(code, signs).map((suspicion) => ({ ...suspicion, trial }));
}
