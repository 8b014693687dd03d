import { appendTo, type Seeding } from '../seeding.js';

const option = (seed: string): string => `-Dsurefire.runOrder.random.seed=${seed}`;

export const seeds: Seeding[] = [
  {
    name: 'surefire',
    words: "Surefire's seed",
    printedIn: (output) => /-Dsurefire\.runOrder\.random\.seed=(-?\d{1,20})$/m.exec(output)?.[1],
    apply: (seed) => ({ exports: appendTo('MAVEN_OPTS', option(seed)) }),
    options: (seed) => [option(seed)],
  },
];
