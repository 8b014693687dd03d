import { seeds as go } from './go/seeds.js';
import { seeds as java } from './java/seeds.js';
import { seeds as node } from './node/seeds.js';
import { seeds as python } from './python/seeds.js';
import { seeds as ruby } from './ruby/seeds.js';
import type { Seeding } from './seeding.js';

export const seedings: Seeding[] = [...node, ...python, ...go, ...java, ...ruby];
