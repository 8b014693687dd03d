import { appendTo, type Seeding } from '../seeding.js';

export const seeds: Seeding[] = [
  plugin('pytest-randomly', '--randomly-seed', '--randomly-dont-reorganize'),
  plugin('pytest-random-order', '--random-order-seed', '--random-order-bucket=none'),
  {
    name: 'python',
    words: "Python's hash seed",
    hidden: { runtime: 'python', variable: 'PYTHONHASHSEED' },
    apply: (seed) => ({ exports: `export PYTHONHASHSEED=${seed}` }),
  },
];

function plugin(name: string, option: string, keepsOrder: string): Seeding {
  const printed = new RegExp(String.raw`^Using ${option}=(\d{1,20})$`, 'm');
  return {
    name,
    words: `${name}'s seed`,
    printedIn: (output) => printed.exec(output)?.[1],
    apply: (seed) => ({ exports: appendTo('PYTEST_ADDOPTS', `${option}=${seed}`) }),
    options: (seed) => [`${option}=${seed}`, keepsOrder],
  };
}
