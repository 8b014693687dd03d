import type { Ecosystem } from './ecosystem.js';

export const ecosystems: Ecosystem[] = [];
