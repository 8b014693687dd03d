import { existsSync, readdirSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { beforeEach, describe, expect, test, vi } from 'vitest';
import { expireRuns } from '../../../src/runs/expire.js';
import { readLog } from '../../../src/runs/log.js';
import { RunQueue } from '../../../src/runs/queue.js';
import { findRunId, readRecord, runPath, writeRecord } from '../../../src/runs/record.js';
import { requestCancel, startRun } from '../../../src/runs/start.js';
import { TwinError } from '../../../src/support/errors.js';
import { step } from '../../support/reports.js';
import { scratch } from '../../support/twin.js';

beforeEach(() => void vi.stubEnv('TWIN_HOME', scratch()));

const untilAborted = ({ signal }) =>
  new Promise((resolve) => signal.addEventListener('abort', () => resolve('late')));

async function finishedRun(...events) {
  const run = startRun('test', async ({ emit }) => events.forEach(emit));
  await run.finished;
  return run.id;
}

describe('a record', () => {
  test('follows the run, holds its report, and is private', async () => {
    const { id, finished } = startRun('bisect', async ({ runId, emit }) => {
      emit({ type: 'step-started', title: 'install' });
      emit({ type: 'output', text: 'no line end' });
      emit({ type: 'step-finished', step: step('install', { durationMs: 12 }) });
      await vi.waitUntil(async () => (await readRecord(runId)).step !== 'start', { timeout: 30_000 });
      return { during: await readRecord(runId) };
    });
    await finished;
    expect(await readRecord(id)).toMatchObject({
      kind: 'bisect',
      status: 'done',
      report: { during: { status: 'running', step: 'install' } },
    });
    expect((await readLog(id)).text).toBe(
      '[twin] install\nno line end\n[twin] install: done in 12 ms\n[twin] The run is done.\n',
    );
    for (const name of ['.', 'run.json', 'log']) expect(statSync(runPath(id, name)).mode & 0o077).toBe(0);
  });

  test('holds the error of a run that failed', async () => {
    const { id, finished } = startRun('test', () =>
      Promise.reject(new TwinError('x', 'no commit', { hint: 'Push it.' })),
    );
    await expect(finished).rejects.toThrow('no commit');
    expect(await readRecord(id)).toMatchObject({ status: 'failed', error: 'no commit. Push it.' });
  });

  test('holds no report that was made after a cancel', async () => {
    const { id, finished } = startRun('test', untilAborted);
    requestCancel(id);
    await expect(finished).rejects.toThrow('was cancelled');
    const record = await readRecord(id);
    expect([record.status, record.report]).toEqual(['cancelled', undefined]);
  });

  test("is lost when its owner's pid belongs to another process by now", async () => {
    const record = await readRecord(await finishedRun());
    writeRecord({ ...record, status: 'running', owner: { ...record.owner, startTicks: '1' } });
    expect((await readRecord(record.id)).status).toBe('lost');
  });

  test.each(['{"format":2}', '{"form'])('%s is refused with a next step', async (text) => {
    const id = await finishedRun();
    writeFileSync(runPath(id, 'run.json'), text);
    await expect(readRecord(id)).rejects.toMatchObject({ code: 'unreadable-run' });
  });

  test('is found by the start of its id, and never by a path', async () => {
    const [id] = [await finishedRun(), await finishedRun()];
    expect(findRunId(id.slice(0, 7))).toBe(id);
    expect(() => findRunId('')).toThrow(expect.objectContaining({ exitCode: 2 }));
    expect(() => findRunId('z')).toThrow(expect.objectContaining({ code: 'unknown-run', exitCode: 1 }));
    await expect(readRecord(`../runs/${id}`)).rejects.toMatchObject({ code: 'unknown-run' });
  });

  test('expires with age or number, but not while it runs, and its saved edits never do', async () => {
    const stopper = new AbortController();
    const running = startRun('test', untilAborted, { signal: stopper.signal });
    const [old, edited, recent] = [await finishedRun(), await finishedRun(), await finishedRun()];
    writeFileSync(runPath(edited, 'edits.patch'), 'my work');
    for (const id of [old, edited, running.id]) utimesSync(runPath(id, 'run.json'), 1000, 1000);
    await expireRuns();
    expect([old, recent, running.id].map((id) => existsSync(runPath(id)))).toEqual([false, true, true]);
    await expireRuns(0);
    expect(existsSync(runPath(recent))).toBe(false);
    expect(readdirSync(runPath(edited))).toEqual(['edits.patch']);
    stopper.abort();
    await expect(running.finished).rejects.toThrow();
  });
});

describe('a log', () => {
  test('is bounded, and keeps the end of the output', async () => {
    const flood = Array(200).fill({ type: 'output', text: `${'x'.repeat(99_999)}\n` });
    const id = await finishedRun(...flood, { type: 'output', text: 'the real error\n' });
    const { text, size } = await readLog(id, -100);
    expect(size).toBeLessThan(4.2 * 1024 * 1024);
    expect(text).toContain('the real error\n[twin] The run is done.');
  });

  test('reads in pages that add up to the whole, whatever its characters', async () => {
    const pagesAddUp = async (text, pageBytes) => {
      const id = await finishedRun({ type: 'output', text });
      let joined = '';
      for (let page = { nextOffset: 0, size: 1 }; page.nextOffset < page.size; joined += page.text)
        page = await readLog(id, page.nextOffset, pageBytes);
      expect(joined).toBe(readFileSync(runPath(id, 'log'), 'utf8'));
    };
    const property = fc.asyncProperty(
      fc.string({ unit: 'binary' }),
      fc.integer({ min: 4, max: 20 }),
      pagesAddUp,
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });
});

describe('the queue', () => {
  const wait = (queue, id, timeoutMs = 50_000) =>
    queue.wait(id, { timeoutMs, signal: new AbortController().signal });

  test('runs a few at a time, in order', async () => {
    const queue = new RunQueue({ maxRunning: 2 });
    const order = [];
    let [active, most] = [0, 0];
    const job = (number) => async () => {
      order.push(number);
      most = Math.max(most, ++active);
      await new Promise((resolve) => setTimeout(resolve, 5));
      active -= 1;
      if (number % 2) throw new Error('A failure frees its slot too.');
    };
    for (let number = 0; number < 7; number++)
      queue.submit({ kind: 'test', key: `${number}`, work: job(number) });
    await queue.idle();
    expect({ order, most }).toEqual({ order: [0, 1, 2, 3, 4, 5, 6], most: 2 });
  });

  test('joins a job to an unfinished one even when full, and frees the place of a cancelled one', async () => {
    const queue = new RunQueue({ maxRunning: 1, maxWaiting: 1 });
    const work = vi.fn(untilAborted);
    const submit = (key) => queue.submit({ kind: 'test', key, work });
    const [first, second] = [submit('a'), submit('b')];
    expect([submit('a'), submit('b')]).toEqual([first, second]);
    expect(() => submit('c')).toThrow('the queue is full: 1 running, 1 waiting');
    expect((await wait(queue, second, 0)).status).toBe('queued');

    requestCancel(second);
    expect((await wait(queue, second)).status).toBe('cancelled');
    expect(submit('b')).not.toBe(second);
    queue.close();
    await queue.idle();
    expect(work).toHaveBeenCalledTimes(1);
    expect(() => submit('d')).toThrow('stopping');
  });

  test('starts a finished job afresh', async () => {
    const queue = new RunQueue();
    const job = { kind: 'test', key: 'a', work: async () => 7 };
    const first = queue.submit(job);
    expect(await wait(queue, first)).toMatchObject({ status: 'done', report: 7 });
    expect(queue.submit(job)).not.toBe(first);
    await queue.idle();
  });
});
