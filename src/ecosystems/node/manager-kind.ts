import type { Manager } from './locate.js';

/** Yarn 2 and later, known as Berry, shares little with Yarn 1. */
export type ManagerKind = Manager | 'berry';
