import { ecosystems } from './index.js';
import type { Seeding } from './seeding.js';

export const seedings: Seeding[] = ecosystems.flatMap(({ seeds = [] }) => seeds);
