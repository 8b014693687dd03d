import { expect } from 'vitest';
import { reportOn } from './cases.js';

/** A cause as cases spell it. */
const nameOf = ({ category, key }) => (category === 'package' ? `package:${key}` : key);

export async function expectCause(staged, ...args) {
  const report = await reportOn(staged, 'bisect', ...args);
  const found = report.minimal.map(nameOf).sort();
  expect(found, JSON.stringify(report, null, 1)).toEqual(staged.spec.minimalCause.toSorted());
  return report;
}
