import { expect, test } from 'vitest';
import { widthFor } from '../../../src/lab/attempts/series.js';

const on = (capacity, options = {}) => ({ options, system: { capacity } });

test('runs are spread over even rounds', () => {
  expect([1, 2, 3, 4, 5, 7].map((runs) => widthFor(on(3), runs, null))).toEqual([1, 2, 3, 2, 3, 3]);
});

test('runs take turns when they share a host, or when the failure is a timeout', () => {
  expect(widthFor(on(3, { allowHost: ['db.test'] }), 3, null)).toBe(1);
  expect(widthFor(on(3), 3, { keyLines: ['thrown: "Exceeded timeout of 5000 ms for a test.'] })).toBe(1);
  expect(widthFor(on(3), 3, { keyLines: ['Expected: 10'] })).toBe(3);
});
