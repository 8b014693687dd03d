import { median } from './measure.mjs';

export function printHeader() {
  console.log('| Work | twin | Baseline | Its time | Result | Target |\n|---|---|---|---|---|---|');
}

/** A row of two series of times, whose medians are compared. A target is `atMost` or `timesFaster`. */
export function compare(work, times, baseline, baselineTimes, { atMost, timesFaster } = {}) {
  const ratio = median(times) / median(baselineTimes);
  const cells = [work, spread(times), baseline, spread(baselineTimes)];
  if (timesFaster) {
    const target = `at least ${timesFaster}×`;
    printRow([...cells, `${(1 / ratio).toFixed(1)}× faster`], target, 1 / ratio >= timesFaster);
  } else {
    printRow([...cells, `${ratio.toFixed(2)}×`], atMost && `at most ${atMost}×`, ratio <= atMost);
  }
}

/** A row of one figure, with the most that it may be. */
export function figure(work, value, unit = '', atMost = undefined) {
  const target = atMost !== undefined && `at most ${atMost}${unit}`;
  printRow([work, '', '', '', `${Number(value.toPrecision(3))}${unit}`], target, value <= atMost);
}

function printRow(cells, target, isMet) {
  if (target && !isMet) process.exitCode = 1;
  console.log(`| ${[...cells, target ? `${target}${isMet ? '' : ': **missed**'}` : ''].join(' | ')} |`);
}

/** The median, then the fastest and the slowest. */
function spread(times) {
  const [unit, ms] = median(times) < 1000 ? ['ms', 1] : ['s', 1000];
  const show = (time) => Number((time / ms).toPrecision(3));
  const range = times.length > 1 ? ` (${show(Math.min(...times))}–${show(Math.max(...times))})` : '';
  return `${show(median(times))} ${unit}${range}`;
}
