import { type Factor, singleValue } from './factor.js';

const octal = (mask: number): string => mask.toString(8).padStart(3, '0');

export const umask: Factor = {
  ...singleValue('umask', {
    read: ({ os }) => os.umask,
    show: octal,
    word: (mask) => `umask ${octal(mask)}`,
  }),
  probe: ({ platform }) => (platform === 'win32' ? {} : { os: { umask: process.umask() } }),
  apply({ umask: mask }, setup) {
    if (mask !== undefined) setup.umask = mask;
  },
  guesses: (own) => (own.umask === undefined ? [{ umask: 0o002 }, { umask: 0o077 }] : []),
  usual: (own) => ({ umask: own.umask === undefined ? undefined : 0o022 }),
  others: (own) => (own.umask === undefined ? [] : [{ umask: 0o002 }]),
};
