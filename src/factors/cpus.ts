import { availableParallelism } from 'node:os';
import { type Factor, singleValue } from './factor.js';

export const cpus: Factor = {
  ...singleValue('cpus', {
    read: ({ os }) => os.cpus,
    show: String,
    word: (count) => (count === 1 ? '1 CPU' : `${count} CPUs`),
  }),
  probe: () => ({ os: { cpus: availableParallelism() } }),
  apply({ cpus: count }, setup) {
    if (count !== undefined) setup.fork.cpus = count;
  },
  guesses: (own) => (own.cpus === undefined ? [{ cpus: 1 }] : []),
  usual: (own) => ({ cpus: own.cpus && Math.max(own.cpus, 2) }),
  others: (own) => (own.cpus ? [{ cpus: 1 }] : []),
};
