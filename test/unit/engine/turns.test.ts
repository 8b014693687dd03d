import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Turns } from '../../../src/lab/attempts/turns.js';

test('work that asks to be alone is, and the rest keeps to the limit, whatever fails', async () => {
  const job = fc.record({ isAlone: fc.boolean(), fails: fc.boolean(), wait: fc.nat(4), length: fc.nat(4) });
  const ticks = async (count) => {
    for (let tick = 0; tick < count; tick++) await setImmediate();
  };
  const holds = fc.asyncProperty(fc.array(job), fc.integer({ min: 1, max: 3 }), async (jobs, limit) => {
    const turns = new Turns(limit);
    const running = new Set();
    const crowds = [];
    const ends = jobs.map(async (each) => {
      await ticks(each.wait);
      await turns[each.isAlone ? 'alone' : 'beside'](async () => {
        const own = { ...each };
        crowds.push([...running.add(own)]);
        await ticks(each.length);
        running.delete(own);
        if (each.fails) throw new Error('failed');
      });
    });
    const results = await Promise.allSettled(ends);
    expect(results.map(({ status }) => status === 'rejected')).toEqual(jobs.map(({ fails }) => fails));
    for (const crowd of crowds)
      expect(crowd.length).toBeLessThanOrEqual(crowd.some(({ isAlone }) => isAlone) ? 1 : limit);
  });
  await fc.assert(holds, { seed: 1 });
});
