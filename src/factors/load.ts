import { type Factor, singleValue } from './factor.js';

const BUSY_LOOPS = 4;

const { read, differences, word } = singleValue('load', {
  read: () => null,
  show: (value) => value,
  word: (value) => value ?? 'an idle machine',
});

/** No capsule says how busy the reporter's computer was. The lab tries this on a failure that comes and goes. */
export const load: Factor = {
  read,
  differences,
  word,
  apply({ load: value }, setup) {
    if (!value) return;
    setup.fork.cpus = 1;
    // Each loop is no child of the command, which may wait for those, and ends with it.
    const loop = '( (while kill -0 $$; do :; done) </dev/null >/dev/null 2>&1 & )';
    if (value === 'a busy CPU') setup.enter.push(...Array<string>(BUSY_LOOPS).fill(loop));
  },
  usual: () => ({ load: null }),
  facts: () => ({}),
};
